#pragma once

#include "stack/snapshot.h"

/* Many functions of a C library end in a jump to one that has no symbol. If the stack's last frame has called
 * such a function, this gives its name to the frame that it left. */
void name_tail_called_frame(struct snapshot *snapshot, struct snapshot_thread *thread);
