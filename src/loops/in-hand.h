/* The objects that a running thread may be working on. Compiled code records its variables only at calls and
 * safepoints, and a sample lands anywhere, so this takes every word that could be a reference. Some are
 * stale, and some are none: a caller must check both the class and what it finds in the object. */
#pragma once

#include "stack/snapshot.h"

/* Appends those of one of the thread's Java frames. */
void objects_in_hand(struct vm *vm, const struct snapshot_thread *thread, const struct stack_frame *frame,
                     struct address_vector *objects);
