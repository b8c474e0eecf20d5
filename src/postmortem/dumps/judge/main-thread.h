/* An Android ANR is about the main thread, whatever that is doing. */
#pragma once

#include "analysis/analysis.h"

/* Adds a note on it, unless it is idle or among `told`. */
void main_thread_add_note(const struct analysis *analysis, const struct tid_set *told);
