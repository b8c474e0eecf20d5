/* There may be a million virtual threads, and a look has time for a few thousand. */
#pragma once

#include "stack/snapshot.h"

/* Reads the wait of each listed thread that is unmounted, and appends the tids of those that are worth
 * following: all of them if they are few, and otherwise every cycle, and some of each crowd with their
 * owners. The platform threads that have been taken count as waiters too. */
void sweep_choose(struct snapshot *snapshot, struct pid_vector *chosen);
