/* What was seen of each thread, which is all that the analysis knows. This folder reads no target. */
#pragma once

#include "analysis/activity.h"
#include "analysis/heap-history.h"
#include "analysis/pool-history.h"
#include "analysis/standstills.h"
#include "model/rule.h"

struct observed {
	struct thread *thread; /* as of the last sample */
	struct activity activity;
	const struct thread_age *age; /* NULL if no watcher knows it */
	struct crash *crash;
	bool in_foreign_call, uninterruptible;
	bool held; /* stopped, frozen or suspended from outside */
	/* Threads with the same number, if it is not 0, were all in their waits at one instant. */
	unsigned confirmation;
};

VECTOR_TYPE(observed_vector, struct observed *);

static inline struct tid_list observed_tids(struct arena *arena, const struct observed_vector *threads)
{
	struct tid_list list = {arena_alloc(arena, threads->count, sizeof(pid_t)), 0};
	FOREACH (thread, *threads)
		list.items[list.count++] = (*thread)->thread->tid;
	return list;
}

struct analysis {
	struct report *report;
	struct observed_vector threads;          /* by ascending tid */
	const struct detector *const *detectors; /* as in detectors/list.h */
	const struct rule_list *rules;
	struct pool_histories pools;
	bool lacks_pools; /* the latest look could not read them */
	struct heap_history heap;
	struct standstills *standstills; /* NULL if there is no watcher */
	uint64_t window_start_us; /* a wait has lasted if it was seen before this; 0 for a single look */
	uint64_t threshold_us;    /* a watcher's, which a waiter's age must reach; or 0 */
};
