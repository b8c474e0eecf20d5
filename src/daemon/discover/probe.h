/* Finds out what a process is. The files that tell wait for its memory map, so a child reads them. */
#pragma once

#include "daemon/watch/crash-site.h"

struct probe_result {
	bool is_jvm;
	bool awaits_name; /* its container is so new that the node may yet record a name */
	struct subject subject;
	struct error_files error_files;
	uint64_t stack_start;
};

/* Call in a child. Of a process that is no JVM it says no more than that, unless `describe_any` is set.
 * Returns whether the result can be relied on. */
bool probe_process(pid_t pid, bool describe_any, struct probe_result *ret);

/* For a process named on the command line: says who it is, or why it cannot be watched. It waits. */
int probe_pinned(pid_t pid, struct subject *ret, struct error *error);
