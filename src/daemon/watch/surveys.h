/* When to inspect a process in which no thread is a suspect. A pool, a collector or a virtual thread can hang
 * while every kernel thread keeps moving, or stays where it was found harmless. No I/O. */
#pragma once

#include "daemon/common/digest.h"
#include "daemon/watch/tracker.h"

/* All times are on the tracker's clock. A zeroed one has seen nothing. */
struct surveys {
	struct standstill_vector standstills; /* as the last inspection noted them */
	uint64_t last_at;                     /* when that began */
	uint64_t cost_us;                     /* its CPU time */
	bool are_needed;                      /* even if no thread moves */
};

void surveys_done(struct surveys *surveys);

bool survey_is_due(const struct surveys *surveys, const struct tracker *tracker);
/* Adds the standstills to a history, and marks the threads that are to be looked at. */
void surveys_add_to_history(const struct surveys *surveys, const struct tracker *tracker,
                            struct inspect_history *history);
/* Call it when any inspection has succeeded, since each is a survey too. */
void surveys_update(struct surveys *surveys, const struct tracker *tracker, const struct digest *digest);
/* Forgets what stood still, because something outside held the process. */
void surveys_restart(struct surveys *surveys, const struct tracker *tracker);
