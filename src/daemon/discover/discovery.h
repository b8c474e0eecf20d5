/* Finds JVMs as they start. A pass costs one stat for most processes: a child probes the few that have enough
 * threads and have changed. */
#pragma once

#include "daemon/common/service.h"
#include "daemon/discover/probe.h"

#define PROBES_AT_ONCE 4

VECTOR_TYPE(candidate_list, struct candidate);

struct discovery {
	struct service *service;
	/* Gets the result of each probe that succeeds. Returns false to have the process probed again soon.
	 */
	bool (*on_probed)(void *context, pid_t pid, const struct probe_result *result);
	void *context;

	/* The rest is discovery.c's. */
	struct candidate_list candidates; /* by ascending pid */
	uint64_t pass;
	struct probe_slot {
		struct discovery *discovery;
		pid_t pid; /* 0 while the slot is free */
	} slots[PROBES_AT_ONCE];
	bool told_of_denial;
};

/* The watched processes are followed however few threads they have. With --pid, no others are. */
void discovery_pass(struct discovery *discovery, const struct pid_vector *watched);
/* Whoever has that pid next is a stranger. */
void discovery_forget(struct discovery *discovery, pid_t pid);
void discovery_done(struct discovery *discovery);
