/* The way of a process: it is discovered, sampled and inspected, what is found goes to the outbox, and once
 * that is stored and found again, Action= follows. */
#pragma once

#include "daemon/crash/autopsy.h"
#include "daemon/discover/discovery.h"
#include "daemon/store/outbox.h"
#include "daemon/watch/watch.h"

struct watching {
	struct service *service;
	struct outbox *outbox;
	struct autopsies *autopsies;

	struct discovery discovery;
	struct watch_list watches;
	struct saved_hangs inherited; /* reported by an earlier daemon, and not yet matched with a process */
	uint64_t started_at;
	bool told_of_failure;
};

void watching_init(struct watching *watching, struct service *service, struct outbox *outbox,
                   struct autopsies *autopsies);
void watching_done(struct watching *watching);

/* Watches a process named on the command line, or says why it cannot. It waits. */
int watching_pin(struct watching *watching, pid_t pid, struct error *error);
/* Call at every interval. Each process that it finds is then sampled by a timer of its own. */
void watching_discover(struct watching *watching);
/* Whether an earlier daemon's hangs still wait for their processes to be found. */
bool watching_is_resuming(const struct watching *watching);
/* Call when the service has a new configuration, and before the old one is freed. */
void watching_reconfigure(struct watching *watching);
