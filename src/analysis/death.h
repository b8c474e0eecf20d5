/* The finding on a process that died and left no log, so that there is no stack to go by. */
#pragma once

#include "model/report.h"

/* What became of its core. */
struct core_trace {
	const char *pattern; /* the kernel's core_pattern */
	bool goes_to_systemd;
	bool dumped;      /* by the wait status */
	const char *file; /* if it was found */
	int signal;       /* as systemd-coredump logged it, or 0 */
};

/* False for a signal by which somebody asks a process to end, as SIGTERM, SIGHUP, SIGQUIT and SIGKILL do. */
bool signal_is_crash(int signal);

/* Both need report->process, and its strings go into the fingerprint. */
void death_add_crash(struct report *report, int signal, bool is_jvm, const struct core_trace *core);
void death_add_oom(struct report *report, const struct oom *oom);
