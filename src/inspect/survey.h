/* The part of a look that reads more than locks: pools, loops, peers and the collector. */
#pragma once

#include "analysis/analysis.h"
#include "locks/context.h"

/* For each thread that was taken, once its wait is decoded. */
void survey_thread(struct wait_context *context, struct snapshot_thread *thread);
/* Once in a look, after that. */
void survey_process(struct wait_context *context, struct analysis *analysis);
