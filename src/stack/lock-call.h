/* Whether a sleeping thread's stack, read without its registers, shows a call that waits for a native lock.
 * This only says that a stop would cut no transfer short. No frame of a report comes from it. */
#pragma once

#include "stack/snapshot.h"

/* Elsewhere no call can be told from one that has returned. */
#define LOCK_CALLS_CAN_BE_FOUND CPU_CALLS_PUSH

/* The part of the stack from that call outwards. */
struct lock_call {
	uint64_t start, end;
	uint64_t hash; /* 0 if there is no such call */
};

/* `top` is where the thread's innermost native frames begin. */
struct lock_call stack_find_lock_call(struct snapshot *snapshot, const struct snapshot_thread *thread,
                                      uint64_t top);

bool lock_call_is_unchanged(struct snapshot *snapshot, const struct lock_call *call);

/* Whether a signal handler may be running on top of the call. One that has returned looks the same. */
bool lock_call_may_be_interrupted(struct snapshot *snapshot, const struct lock_call *call);
/* A handler on an alternate stack leaves no mark on the thread's own. This finds a module that can set up
 * such stacks, or returns NULL. */
const struct module *module_with_signal_stacks(struct snapshot *snapshot);
