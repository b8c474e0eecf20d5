/* Whether a thread holds a lock that records no owner. It does if, on every path from where it is, its code
 * releases the lock before it takes it. That its stack has the lock's address proves nothing. */
#pragma once

#include "paths/lock-code.h"

/* False if in doubt. The thread must have a kept stack. `awaited` is the lock of that family which the thread
 * is known to wait for, or 0. */
bool thread_holds_lock(struct program *program, const struct snapshot_thread *thread,
                       const struct sought_lock *lock, uint64_t awaited);
