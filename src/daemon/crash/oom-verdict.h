/* Whether the kernel killed a process for memory. Its log names the victim; a cgroup only counts them. */
#pragma once

#include "daemon/watch/ending.h"

/* It waits for the journal: call it in a child. */
bool oom_verdict(const struct ending *ending, struct oom *ret);

struct oom_victim {
	pid_t tid;
	enum oom_scope scope;
	uint64_t resident; /* bytes */
};
/* Takes a line of the kernel's log. */
bool oom_parse_victim(const char *line, struct oom_victim *ret);
