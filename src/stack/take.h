#pragma once

#include "stack/snapshot.h"

/* Gives the thread its name, state and stack from a copy. Returns false if the stack could not be walked
 * to its end. */
bool snapshot_take(struct snapshot *snapshot, struct snapshot_thread *thread, struct thread_copy *copy);
