/* Exec=: runs the configured program for a report, a few at a time. */
#pragma once

#include "daemon/common/service.h"
#include "daemon/watch/pending-report.h"

struct hooks {
	struct service *service;
	pending_report_handler *on_done; /* gets each report once its program has ended, or has none to run */
	void *context;

	VECTOR(struct hook *) queue; /* oldest first, so those that run are at the front */
};

/* Takes over the report. */
void hooks_add(struct hooks *hooks, struct pending_report pending);
void hooks_done(struct hooks *hooks);
