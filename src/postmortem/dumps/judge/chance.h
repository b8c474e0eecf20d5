/* Without CPU times, threads that take turns with a lock can be in the same places in every dump. */
#pragma once

#include "analysis/analysis.h"

/* Takes back each stall that this would explain, and warns that it has. */
void chance_drop_stalls(const struct analysis *analysis);
