/* What the command line tells the daemon. */
#pragma once

#include "inspect/inspect.h"
#include "report/render.h"

struct daemon_options {
	struct pid_vector pids; /* none: every JVM */
	const char *config_path;
	uint64_t interval_us, threshold_us; /* 0: as configured */
	enum capture_method method;
	bool to_stdout;              /* which is then where an entry is stored */
	bool copy_to_journal;        /* besides that, if one listens */
	const char *state_directory; /* NULL: the usual one, or with stdout none */
	const char *metrics_file;    /* NULL: as configured */
	enum report_format format;
	bool dry_run;
};
