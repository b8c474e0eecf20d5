/* The daemon's state, which its parts share. */
#pragma once

#include "daemon/daemon.h"
#include "daemon/state.h"
#include "daemon/worker.h"

VECTOR_TYPE(candidate_list, struct candidate);

struct manager {
	const struct daemon_options *options;
	sd_event *event;
	struct workers workers;
	struct config config;
	struct state state;
	struct saved_hangs inherited; /* reported by an earlier daemon, and not yet matched with a target */
	int fd_limit;
	bool stopping;

	VECTOR(struct target *) targets;
	unsigned inspectors;

	struct {
		struct candidate_list candidates; /* by ascending pid */
		uint64_t pass;
		struct probe {
			struct manager *manager;
			pid_t pid; /* 0 while the slot is free */
		} probes[4];
		bool told_of_denial, told_of_failure;
	} discovery;

	struct {
		VECTOR(struct parcel *) parcels; /* oldest first */
		struct worker *worker;
		sd_event_source *retry;
		bool journal_seen;
	} outbox;

	VECTOR(struct reaction *) reactions; /* oldest first */
	VECTOR(struct autopsy *) autopsies;
};

/* Removes the element that `item` points at, and keeps the order. */
#define VECTOR_REMOVE(vector, item) \
	memmove(item, (item) + 1, (--(vector)->count - ((item) - (vector)->items)) * sizeof(*(item)))

/* Removes a value that occurs at most once. */
#define VECTOR_REMOVE_VALUE(vector, value) \
	FOREACH (slot_, *(vector))         \
		if (*slot_ == (value))     \
	VECTOR_REMOVE(vector, slot_)

/* New descriptors get the lowest free number, so their number says how many are left. Those of the targets
 * stop here, which leaves some for reports and for reading /proc. */
static inline int manager_fd_ceiling(const struct manager *manager)
{
	return manager->fd_limit - MAX(manager->fd_limit / 8, 12);
}
