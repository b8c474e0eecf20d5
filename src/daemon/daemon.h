/* The watchdog: an event loop that finds JVMs, samples them, and hands all else to children. */
#pragma once

#include "proc/task.h"
#include "report/render.h"

struct daemon_options {
	struct pid_vector pids; /* none: every JVM */
	const char *config_path;
	uint64_t interval_us, threshold_us; /* 0: as configured */
	bool to_stdout;
	enum report_format format;
	bool dry_run;
};

/* Runs until SIGTERM or SIGINT. Logs its own errors, and returns the exit status. */
int daemon_run(const struct daemon_options *options);
