/* The holders of locks that record none, deduced from the code that each thread has yet to run. */
#pragma once

#include <limits.h>

#include "locks/context.h"
#include "paths/holding.h"

#define HOLDERS_UNCOUNTED UINT_MAX

/* For a decoder: the thread's wait is for such a lock. */
void wait_set_unowned(struct snapshot_thread *thread, struct unowned_lock lock);

/* This is costly, so in a live process it is done only for the locks that were asked for. It needs the
 * snapshot to keep stacks. */
void holders_ask_for(struct snapshot *snapshot, const struct snapshot_thread *waiter);

/* Gives the waiter's wait its owners. Decode the waits of all threads first. */
void holders_deduce(struct wait_context *context, struct snapshot_thread *waiter);
