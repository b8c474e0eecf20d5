/* The edges of one dump's wait graph. */
#pragma once

#include "postmortem/dumps/dump.h"

/* Gives each thread a tid of its own, its wait, the owner of that, and the contended monitors that it holds.
 * It may be called again once the threads have more frames. */
void dump_find_owners(struct dump_set *set, struct dump *dump);

/* Whether some of its threads can never move. */
bool dump_has_stuck_threads(const struct dump *dump);
