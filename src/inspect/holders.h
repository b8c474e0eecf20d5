/* When to deduce the holders of a lock that records none. A healthy process is spared that work. */
#pragma once

#include "inspect/look.h"

/* Asks for the holders of each such lock that a suspect has waited for since the window began, or with
 * `at_once` of any. Returns LOOK_ALL if the next look must take stacks anew for that, and else 0. */
enum look_flags holders_ask_if_due(struct looker *looker, bool at_once);

/* Adds the nominees that wait for such a lock. One that shows as a bare futex is no suspect by itself, but
 * its holder may close a cycle. */
void holders_add_nominated_waiters(const struct inspection *inspection, struct tid_set *tids);
