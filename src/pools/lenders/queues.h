/* The bounded queues in which producers wait for room. */
#pragma once

#include "locks/context.h"
#include "model/pool.h"

/* Appends each for which a thread waits. It changes no thread. */
void queues_read(struct wait_context *context, struct pool_vector *pools);
