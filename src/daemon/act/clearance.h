/* Clears the way for Action=, by marking the hangs of a report as stored. A report that went where it cannot
 * be read back, and could not be kept either, waits here for room in the state directory, for as long as its
 * hang lasts. */
#pragma once

#include "daemon/store/resend.h"
#include "daemon/watch/watch.h"

struct clearance {
	struct service *service;
	const struct watch_list *watches;
	struct resender *resender;

	/* The rest is clearance.c's. */
	VECTOR(struct pending_report) waiting;
	sd_event_source *timer;
};

/* Takes over the report. */
void clearance_request(struct clearance *clearance, struct pending_report pending);
void clearance_done(struct clearance *clearance);
