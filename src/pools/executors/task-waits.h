/* Leads the threads that wait for a future to the task that is to complete it. */
#pragma once

#include "pools/executors/executor.h"

/* A thread that waits for a task, which is either queued or being run. */
struct task_wait {
	pid_t waiter;
	uint64_t pool;    /* the key of the pool in whose queue it lies, or 0 */
	pid_t runner;     /* or 0 */
	bool has_way_out; /* a timer or another task could end the wait, or the link is only inferred */
};
VECTOR_TYPE(task_wait_vector, struct task_wait);

/* The executors must have been read. */
void task_waits_read(struct wait_context *context, const struct executor_vector *executors,
                     struct task_wait_vector *waits);
