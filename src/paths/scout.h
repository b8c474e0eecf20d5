/* A quick look at which locks a thread's frames may release. Most threads release none, and need no more. */
#pragma once

#include "paths/lock-code.h"

/* The outermost of its kept frames that has a path to a release of the lock, or NULL. One search serves all
 * locks of the family. */
const struct kept_frame *scout_for_release(struct program *program, const struct snapshot_thread *thread,
                                           const struct sought_lock *lock);
