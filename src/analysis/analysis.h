/* From what was seen of each thread to findings. Nothing here does I/O. */
#pragma once

#include "analysis/activity.h"
#include "model/rule.h"

struct observed {
	struct thread *thread; /* as of the last sample */
	struct activity activity;
	const struct thread_age *age; /* NULL if no watcher knows it */
	struct crash *crash;
	bool in_foreign_call, uninterruptible;
	bool held; /* stopped, frozen or suspended from outside */
	/* Threads with the same number, if it is not 0, were all in their waits at one instant. */
	unsigned confirmation;

	bool marked; /* the answer of the analysis_mark functions */
};

VECTOR_TYPE(observed_vector, struct observed *);

struct analysis {
	struct report *report;
	struct observed_vector threads; /* by ascending tid */
	const struct rule_list *rules;
	uint64_t window_start_us; /* a wait has lasted if it was seen before this; 0 for a single look */
	uint64_t threshold_us;    /* a watcher's, which a waiter's age must reach; or 0 */
};

/* Each of these sets `marked` on some threads, clears it on the others, and returns how many it set. */

/* Those that could come to be a finding, and whoever they wait for. */
size_t analysis_mark_suspects(struct analysis *analysis);
/* The same for those whose waits have lasted so far, and are old enough. */
size_t analysis_mark_lasting(struct analysis *analysis);
/* Those that are a deadlock, an abandoned lock or a crash if a second read bears it out. */
size_t analysis_mark_unconfirmed(struct analysis *analysis);

/* Adds the findings to the report, which must have its threads. Marks the suspects that are in none. */
void analysis_conclude(struct analysis *analysis);
