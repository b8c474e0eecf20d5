/* What is known of one watched process, from its discovery to its end. */
#pragma once

#include "daemon/common/inspector.h"
#include "daemon/common/service.h"
#include "daemon/watch/crash-site.h"
#include "daemon/watch/hangs.h"
#include "daemon/watch/heap-gauge.h"
#include "daemon/watch/tripwires.h"
#include "daemon/watch/vigil.h"

/* A pause that is not worth a line in the log: the process is new to us, not watched, or gone. */
#define PAUSE_UNNAMED ""

struct watch {
	struct service *service;
	void *owner; /* for the handlers of whoever made it */
	struct subject subject;
	bool is_jvm;        /* one that --pid names need not be */
	int proc_fd, pidfd; /* both go on naming this process, whoever gets its pid; pidfd may be -1 */
	void (*on_end)(struct watch *watch);
	sd_event_source *exit_source, *timer;
	struct settings settings;
	struct crash_site site;
	struct worker *log_search; /* for the crash logs of earlier runs */
	struct vigil vigil;
	struct heap_gauge heap;

	struct tracker tracker;
	struct surveys surveys;
	struct tripwires tripwires;
	struct hangs hangs;
	const char *pause; /* why its threads' stillness means nothing just now, or NULL */
	pid_t debugger;    /* as in the last digest */
	struct inspector inspector;

	struct {
		uint64_t not_before;    /* on the tracker's clock */
		uint64_t waiting_since; /* for a free inspector; 0 if it needs none */
		unsigned failures;      /* in a row */
	} schedule;

	struct {
		uint64_t quiet_until; /* before which it is not mentioned again */
		unsigned unreported;  /* hangs that ended while it held them back, and are yet to be mentioned
		                       */
	} rate_limit;

	struct {
		bool signalled;
		uint64_t kill_at;      /* if SIGABRT has not ended it by then; 0 for never */
		struct worker *sender; /* of the signal `number`, where there is no pidfd */
		int number;
	} action;

	/* Each of these is logged once. */
	bool told_of_failure, told_of_site, told_of_omission;
};

VECTOR_TYPE(watch_list, struct watch *);

struct watch *watch_find(const struct watch_list *watches, pid_t pid);

/* `on_end` gets the watch when the process has ended. Returns -ESRCH if the pid no longer names it. */
int watch_new(struct service *service, const struct subject *subject, void (*on_end)(struct watch *),
              void *owner, struct watch **ret);
/* Its inspection and its sampling must have been ended. */
void watch_free(struct watch *watch);

/* From the service's configuration. Until then the watch is not enabled. */
void watch_load_settings(struct watch *watch);

/* Follows the process to another user or directory, where it would leave its crash log. */
void watch_update_site(struct watch *watch, pid_t tid, const struct task_status *user);
/* Has a child note the crash logs that are there already. */
void watch_search_earlier_logs(struct watch *watch);

/* Call once, when the process has ended. */
struct ending watch_ending(struct watch *watch);

/* Logs how many hangs the rate limit has hidden since the last call, if any. */
void watch_mention_unreported(struct watch *watch);
