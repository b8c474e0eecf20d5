/* Offers the kept reports to the journal again, at growing intervals, and removes those that it has. */
#pragma once

#include "daemon/common/service.h"
#include "daemon/store/state.h"
#include "daemon/watch/pending-report.h"

struct resender {
	struct service *service;
	const struct state *state;

	/* The rest is resend.c's. */
	struct worker *worker;
	sd_event_source *timer;
	unsigned rounds;
	size_t first; /* where among the kept reports the next round begins */
};

/* Call when a report was kept, or when the journal may have become able to take those that are. */
void resend_soon(struct resender *resender);
/* Keeps a copy of the report until then, and logs that with `why`. */
int resend_later(struct resender *resender, const struct pending_report *pending, const char *why);
void resender_done(struct resender *resender);
