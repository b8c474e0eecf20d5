/* Children that the event loop does not wait for. Whatever can block, crash or grow runs in one. */
#pragma once

#include <systemd/sd-event.h>

#include "base/vector.h"

struct workers {
	sd_event *event;
	VECTOR(struct worker *) running;
};

struct worker_spec {
	/* Runs in the child, which sees the daemon's memory as it was at the start. */
	int (*work)(void *context, void *answer);
	/* Runs in the daemon. `status` is as from child_wait. */
	void (*done)(void *context, int status, void *answer);
	void *context;
	size_t answer_size; /* zeroed memory that both see */
	size_t memory_cap;
	uint64_t timeout_us;
	int keep_fds[3]; /* the child's only descriptors, besides 0 to 2 */
	bool own_group;  /* so that the time limit ends its children too */
};

/* Returns NULL with errno set. */
struct worker *worker_start(struct workers *workers, const struct worker_spec *spec);
/* Ends it without a call to `done`. Takes NULL. */
void worker_cancel(struct worker *worker);

/* Call on SIGCHLD. */
void workers_reap(struct workers *workers);
void workers_done(struct workers *workers);

/* "it ran out of time", and the like. */
const char *worker_failure(int status);
