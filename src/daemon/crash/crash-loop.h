/* Folds the crashes of a JVM that is restarted only to crash again into one entry with a count. */
#pragma once

#include "daemon/common/service.h"
#include "daemon/watch/pending-report.h"

struct crash_loops {
	struct service *service;
	pending_report_handler *on_due; /* gets each report that is to be stored */
	void *context;

	VECTOR(struct crash_loop *) known;
};

/* Takes over the report on a crash, and passes it on now or counts it. `ended_at` is since boot. */
void crash_loops_add(struct crash_loops *loops, struct pending_report pending, uint64_t ended_at);

/* Starts to tell of every crash that was only counted so far. */
void crash_loops_flush(struct crash_loops *loops);
/* Whether any crash has yet to be passed on. */
bool crash_loops_pending(const struct crash_loops *loops);
/* Passes those on, without their counts. */
void crash_loops_done(struct crash_loops *loops);
