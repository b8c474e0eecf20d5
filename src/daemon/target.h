/* One watched process, from its discovery to its end. */
#pragma once

#include "daemon/crash-site.h"
#include "daemon/examination.h"
#include "daemon/manager.h"

struct target {
	struct manager *manager;
	struct subject subject;
	int proc_fd, pidfd; /* both go on naming this process, whoever gets its pid */
	sd_event_source *exit_source, *timer;
	struct settings settings;
	struct crash_site site;

	struct tracker tracker;
	struct hangs hangs;
	const char *pause; /* why its threads' stillness means nothing just now, or NULL */
	pid_t debugger;    /* as in the last verdict */
	bool told_of_failure;

	struct examination inspection;
	uint64_t inspect_after; /* on the tracker's clock */
	uint64_t waiting_since; /* for a free inspector; 0 if it needs none */
	unsigned failed_inspections;
	uint64_t quiet_until; /* before which the rate limit is not mentioned again */

	uint64_t kill_at; /* if SIGABRT has not ended it by then; 0 for never */
	bool signalled;
};

struct target *target_find(const struct manager *manager, pid_t pid);

/* Returns -ESRCH if the pid no longer names that process. Nothing is sampled before target_configure. */
int target_add(struct manager *manager, const struct subject *subject, struct target **ret);
/* Applies the configuration, which may start or stop the sampling. */
void target_configure(struct target *target);
/* Ends its hangs, with `how` in their recoveries, and frees it. */
void target_retire(struct target *target, const char *how);
void target_free(struct target *target);

/* Updates target->pause, and returns it. */
const char *target_check_pause(struct target *target);
