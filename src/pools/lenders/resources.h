/* The pools that lend connections and other objects. */
#pragma once

#include "locks/context.h"
#include "model/pool.h"

/* Appends each for which a thread waits. It changes no thread. */
void resources_read(struct wait_context *context, struct pool_vector *pools);

/* The type of the pool that a waiting thread's frames alone show it to wait for, or NULL. */
const char *lender_type_awaited(const struct thread *thread);
