/* A child that makes a report, and gets a second try without the target's files if it dies. */
#pragma once

#include "daemon/verdict.h"
#include "daemon/worker.h"

struct examination {
	/* In the child. Fills in the verdict, and leaves *ret NULL if there is nothing to report. */
	int (*examine)(void *context, const struct symbol_options *symbols, struct verdict *verdict,
	               struct report **ret);
	/* In the daemon: with `failure` or with a verdict. It may take report_fd, and may end the
	 * examination. */
	void (*done)(void *context, const struct verdict *verdict, const char *failure);
	void *context;
	uint64_t timeout_us;
	int keep_fds[2];

	int report_fd; /* a memfd with the JSON, if the report has findings */
	struct workers *workers;
	struct worker *worker; /* NULL unless it is under way */
	bool no_files;
};

int examination_start(struct examination *examination, struct workers *workers);
/* Call once after each start that succeeded, in `done` at the latest. */
void examination_end(struct examination *examination);
