/* Gathers while a process lives what can no longer be had after its end: its size, its cgroup's limit and
 * count of kills for memory, and its wait status. */
#pragma once

#include "daemon/common/service.h"
#include "daemon/watch/ending.h"
#include "daemon/watch/witness.h"
#include "proc/cgroup.h"

struct vigil {
	struct service *service;
	int proc_fd; /* the watch's */
	pid_t tid;
	struct witness *witness;

	uint64_t cgroup_hash; /* of its "cgroup" file */
	struct cgroup cgroup;
	int oom_kills_fd;
	sd_event_source *notices, *rest;
	int kills_of_others; /* the count when the process was last seen with no SIGKILL on its way */
	int kills;           /* the last count */
	bool has_sigkill;

	uint64_t alive_at, resident, memory_limit;
};
#define VIGIL_EMPTY ((struct vigil){.oom_kills_fd = -1, .kills = -ENODATA})

/* Call at every interval, with a thread that has not exited and the text of its "cgroup" file. */
void vigil_keep(struct vigil *vigil, struct service *service, int proc_fd, pid_t tid,
                const char *cgroup_text);
/* Call when the process has ended. `pidfd` may be -1. */
struct ending vigil_conclude(struct vigil *vigil, int pidfd);
void vigil_done(struct vigil *vigil);
