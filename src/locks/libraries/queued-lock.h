/* Locks whose waiters each sleep on a word of their own, so that the futex does not say which lock it is. */
#pragma once

#include "locks/context.h"

struct lock_queue {
	/* If that is a lock that is held, one record in the ring of its waiters; else 0. Each record begins
	 * with a pointer to the next. */
	uint64_t (*first_record)(struct memory *memory, uint64_t lock);
	/* Where a waiter's record lies, counted from its futex. */
	int64_t nearest, furthest;
};

/* Searches the innermost `depth` frames for a pointer to the lock that has the thread in its ring. Returns 0
 * if there is none. */
uint64_t queued_lock_find(struct wait_context *context, const struct snapshot_thread *thread, size_t depth,
                          const struct lock_queue *queue);
