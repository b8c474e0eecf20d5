#pragma once

#include "locks/futex-wait.h"

/* For a tid that no thread of the snapshot has, in a live target. True only if that is certain. */
bool inner_tid_has_ended(struct wait_context *context, pid_t inner_tid);

/* Sets the owner from a tid that was read from the lock. One that cannot be found is unknown, unless it is
 * certain to have ended. */
void futex_set_owner(struct futex_wait *futex, uint32_t inner_tid);

/* The same for a lock that refuses its owner, and never lets it sleep: if the waiter owns it, it has just won
 * it. */
void futex_set_other_owner(struct futex_wait *futex, uint32_t inner_tid);
