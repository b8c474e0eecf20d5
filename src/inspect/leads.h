#pragma once

#include "stack/snapshot.h"

/* Adds leads to the report's stalls that end in a wait for a signal. Call it once the findings are made. */
void leads_find(struct snapshot *snapshot);
