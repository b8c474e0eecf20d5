/* Where the kernel does not say where a thread sleeps, only a stop does. One would cut a transfer short, so
 * it is kept for a thread whose stack has long shown a wait for a native lock. */
#pragma once

#include "inspect/looker.h"

/* Takes such threads of this look again, with their registers and their call. */
void sleepers_complete(struct looker *looker);
