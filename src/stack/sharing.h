/* Most threads of a large process are in a few places. Those with equal stacks share one. */
#pragma once

#include "stack/snapshot.h"

/* Call after a walk. Gives the thread's model its frames, in a list that it shares with equal stacks. */
void stack_share(struct snapshot *snapshot, struct snapshot_thread *thread);
