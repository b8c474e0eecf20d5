/* Threads that have something in common, in the order in which each group was begun. */
#pragma once

#include "analysis/analysis.h"

/* A zeroed one is empty. */
struct thread_groups {
	VECTOR(struct observed_vector *) all;
	struct map by_key;
};

void thread_groups_add(struct thread_groups *groups, uint64_t key, struct observed *thread);
void thread_groups_done(struct thread_groups *groups);
