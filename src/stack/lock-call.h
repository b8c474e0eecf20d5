/* Whether a sleeping thread's stack, read without its registers, shows a call that waits for a native lock.
 * This only says that a stop would cut no transfer short. No frame of a report comes from it. */
#pragma once

#include "stack/snapshot.h"

/* The part of the stack from that call outwards. */
struct lock_call {
	uint64_t start, end;
	uint64_t hash; /* 0 if there is no such call */
};

/* `top` is where the thread's innermost native frames begin. */
struct lock_call stack_find_lock_call(struct snapshot *snapshot, const struct snapshot_thread *thread,
                                      uint64_t top);

bool lock_call_is_unchanged(struct snapshot *snapshot, const struct lock_call *call);
