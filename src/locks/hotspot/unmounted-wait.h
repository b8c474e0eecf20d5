/* What it takes to tell one wait of an unmounted thread from the next. */
#pragma once

#include "stack/snapshot.h"

/* Whether each time that the thread wakes from this kind of wait, it leaves another unmounted_mark() behind.
 * Its stack must have been taken. */
bool unmounted_wait_shows_waking(struct vm *vm, const struct snapshot_thread *thread);
