/* The pools that run tasks, and the threads that wait for those tasks. */
#pragma once

#include "locks/context.h"
#include "model/pool.h"

/* A thread that waits for a task, which is either queued or being run. */
struct task_wait {
	pid_t waiter;
	uint64_t pool;    /* the key of the pool in whose queue it lies, or 0 */
	pid_t runner;     /* or 0 */
	bool has_way_out; /* a timer or another task could end the wait, or the link is only inferred */
};
VECTOR_TYPE(task_wait_vector, struct task_wait);

/* Appends every executor that has a live worker. It changes no thread. */
void executors_read(struct wait_context *context, struct pool_vector *pools, struct task_wait_vector *waits);
