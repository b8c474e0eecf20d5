/* Finds executors from their threads. */
#pragma once

#include "pools/executors/executor.h"

/* Each has its kind, its object, and at least one worker. They live in the context's arena. */
void executors_discover(struct wait_context *context, struct executor_vector *executors);
