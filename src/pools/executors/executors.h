/* The pools that run tasks, and the threads that wait for those tasks. */
#pragma once

#include "pools/executors/task-waits.h"

/* Appends every executor that has a live worker. It changes no thread. */
void executors_read(struct wait_context *context, struct pool_vector *pools, struct task_wait_vector *waits);
