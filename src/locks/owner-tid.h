#pragma once

#include "locks/futex-wait.h"

/* Sets the owner from a tid that was read from the lock. One that cannot be found is unknown, unless it is
 * certain to have ended. */
void futex_set_owner(struct futex_wait *futex, uint32_t inner_tid);

/* The same for a lock that refuses its owner, and never lets it sleep: if the waiter owns it, it has just won
 * it. */
void futex_set_other_owner(struct futex_wait *futex, uint32_t inner_tid);
