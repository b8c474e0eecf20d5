/* For how long a thread has been in a wait that it polls or spins in. A watcher's counters show only that it
 * has been running, so the wait is noted as a standstill, which ends once the thread gets to the wait's exit.
 */
#pragma once

#include "analysis/analysis.h"

/* Whether its wait's age is told in this way. */
bool polling_is_timed(const struct observed *thread);

void polling_note(const struct analysis *analysis, const struct observed *thread);

/* What the watcher knows to have passed in this wait before the first look. */
uint64_t polling_age_us(const struct analysis *analysis, const struct observed *thread);

/* Whether the last inspection found it in such a wait too, which it has left since. */
bool polling_was_left(const struct analysis *analysis, const struct observed *thread);
