/* The mixed walk: a native or a Java step for each frame, through any number of calls between the two. */
#pragma once

#include "stack/snapshot.h"

/* Replaces the thread's stack and stack note. Returns false if frames may be missing. */
bool stack_walk(struct snapshot *snapshot, struct snapshot_thread *thread, struct memory *stack);
/* The same for a virtual thread whose frames are all in the heap. */
void stack_walk_unmounted(struct snapshot *snapshot, struct snapshot_thread *thread);
