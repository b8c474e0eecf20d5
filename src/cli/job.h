/* Makes reports in a disposable child, with a deadline and a memory cap, and prints them. If the child dies
 * or runs out of time, it is tried once more with inspect.symbols.no_files. */
#pragma once

#include "base/child.h"
#include "cli/options.h"
#include "inspect/inspect.h"

struct job {
	const char *subject; /* for messages: "process 4242", or a file's name */
	/* Runs in the child, maybe twice, so it must not consume its input. It calls job_emit for each
	 * report, or returns a negative errno with the error described. */
	int (*work)(struct job *job, struct error *error);
	void *context;
	struct inspect_options inspect;
	struct output_options output;
	bool journal; /* also log each report */

	/* The rest is job.c's. */
	struct child child;
	int start_error; /* a negative errno if there is no child */
	FILE *rendered;
	struct job_result *result;
};

/* Renders a report, which stays the caller's. */
void job_emit(struct job *job, struct report *report);

/* Runs a few at a time, prints their reports and errors in order, and returns the highest exit status. */
int jobs_run(struct job *jobs, size_t count);
