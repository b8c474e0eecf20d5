/* Thread pools, as far as names and stacks show them. Their queues do not show, so none is a finding. */
#pragma once

#include "analysis/analysis.h"

/* Sets each worker's pool, and adds a note on each whose workers all wait in
 * the middle of a task, unless most of those are among `told`. */
void executors_add(const struct analysis *analysis, const struct tid_set *told);
