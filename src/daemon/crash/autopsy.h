/* After a JVM has ended: makes a report if it crashed or was killed for memory. */
#pragma once

#include "daemon/common/service.h"
#include "daemon/watch/crash-site.h"
#include "daemon/watch/ending.h"
#include "daemon/watch/pending-report.h"

struct autopsies {
	struct service *service;
	/* Takes over the report. `ended_at` is since boot. */
	void (*on_crash)(void *context, struct pending_report pending, uint64_t ended_at);
	void *context;

	VECTOR(struct autopsy *) queue; /* those that run are at the front */
};

/* Takes over the site's descriptors. */
void autopsy_start(struct autopsies *autopsies, const struct subject *subject, struct crash_site *site,
                   const struct ending *ending);
void autopsies_done(struct autopsies *autopsies);
