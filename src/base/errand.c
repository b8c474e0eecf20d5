#include "base/errand.h"

#include <sched.h>

static bool has_second_cpu(void)
{
	cpu_set_t cpus;
	/* It fails if the machine has more of them than a set holds. */
	return sched_getaffinity(0, sizeof(cpus), &cpus) < 0 || CPU_COUNT(&cpus) > 1;
}

struct errand errand_start(void *(*work)(void *context), void *context)
{
	struct errand errand = {0};
	errand.is_under_way = has_second_cpu() && pthread_create(&errand.thread, NULL, work, context) == 0;
	return errand;
}

bool errand_finish(struct errand *errand)
{
	if (!TAKE(errand->is_under_way, false))
		return false;
	pthread_join(errand->thread, NULL);
	return true;
}
