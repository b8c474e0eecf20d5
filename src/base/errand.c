#include "base/errand.h"

#include <sched.h>
#include <signal.h>
#include <sys/mman.h>

#include "base/missing.h"

/* Each call keeps the other thread from growing its heap. */
#define POPULATED_AT_ONCE (256 * KIB)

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

static void *populate(void *context)
{
	const struct iovec *range = context;
	uintptr_t start = (uintptr_t)range->iov_base, end = start + range->iov_len;
	for (uintptr_t at = roundup(start, getpagesize()); at < end; at += POPULATED_AT_ONCE)
		madvise((void *)at, MIN(end - at, POPULATED_AT_ONCE), MADV_POPULATE_WRITE);
	return NULL;
}

struct errand errand_populate(struct iovec *range)
{
	return errand_start(populate, range);
}
