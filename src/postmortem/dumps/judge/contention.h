/* The queues for locks that the dumps do not show to be stuck. */
#pragma once

#include "analysis/analysis.h"

/* Adds a note for each thread that others queue behind, unless they are among `told`. */
void contention_add_notes(const struct analysis *analysis, const struct tid_set *told);
