/* The unmounted threads that were not followed. Each is read once, for the report. */
#pragma once

#include "analysis/analysis.h"
#include "stack/snapshot.h"

/* Adds them to the report. Those that wait for an owner join the analysis too, to be counted as blocked. */
void crowd_add(struct snapshot *snapshot, struct analysis *analysis);

/* An owner may have been mounted, or have ended, before it was read. Its waiters then give only its name. */
void crowd_name_absent_owners(struct report *report);
