/* A child that makes a report, and gets a second try without the target's files if it dies. */
#pragma once

#include "daemon/common/digest.h"
#include "daemon/common/worker.h"

/* Runs in the daemon, with either a digest or a failure. It may take report_fd, and may end the inspector. */
typedef void inspector_handler(void *context, const struct digest *digest, const char *failure);

struct inspector {
	/* In the child. Fills in the digest, and leaves *ret NULL if there is nothing to report. */
	int (*make_report)(void *context, const struct symbol_options *symbols, struct digest *digest,
	                   struct report **ret);
	inspector_handler *done;
	void *context;
	uint64_t timeout_us;
	int keep_fds[2];

	int report_fd; /* a memfd with the JSON, if the report has findings */
	struct workers *workers;
	struct worker *worker; /* NULL unless it is under way */
	bool no_files;
};

int inspector_start(struct inspector *inspector, struct workers *workers);
/* Call once after each start that succeeded, in `done` at the latest. */
void inspector_end(struct inspector *inspector);
