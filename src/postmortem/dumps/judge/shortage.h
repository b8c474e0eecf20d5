/* Threads that wait for a pooled object, or for room in a queue. A dump shows neither the pool nor
 * whether those who must serve it are at work, so this is never a finding. */
#pragma once

#include "analysis/analysis.h"

/* CAUSE_RESOURCE_EXHAUSTED, CAUSE_QUEUE_FULL or CAUSE_NONE. */
enum cause_kind shortage_of(const struct thread *thread);

/* A note on each group of them that is not among `told`. */
void shortage_add_notes(const struct analysis *analysis, const struct tid_set *told);
