#include "base/errand.h"

#include <sched.h>
#include <signal.h>

static bool has_second_cpu(void)
{
	cpu_set_t cpus;
	/* It fails if the machine has more of them than a set holds. */
	return sched_getaffinity(0, sizeof(cpus), &cpus) < 0 || CPU_COUNT(&cpus) > 1;
}

struct errand errand_start(void *(*work)(void *context), void *context)
{
	struct errand errand = {0};
	if (!has_second_cpu())
		return errand;
	/* Signals stay with the first thread, which holds them off while it has a target's thread stopped. */
	sigset_t all, before;
	sigfillset(&all);
	pthread_sigmask(SIG_SETMASK, &all, &before);
	errand.is_under_way = pthread_create(&errand.thread, NULL, work, context) == 0;
	pthread_sigmask(SIG_SETMASK, &before, NULL);
	return errand;
}

void errand_finish(struct errand *errand)
{
	if (TAKE(errand->is_under_way, false))
		pthread_join(errand->thread, NULL);
}
