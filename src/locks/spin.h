#pragma once

#include "stack/snapshot.h"

/* For a running thread whose registers are not known: a hash of its stack, if that holds the return address
 * of a call of pthread_spin_lock; else 0. One whose mark stays the same is likely to be stuck there. */
uint64_t spin_stack_mark(struct snapshot *snapshot, const struct snapshot_thread *thread);
