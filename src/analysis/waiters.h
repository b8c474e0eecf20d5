/* The wait graph of an analysis, and which waits in it matter. Threads are named by their index. */
#pragma once

#include "analysis/analysis.h"
#include "analysis/graph.h"
#include "base/map.h"

struct waiters {
	const struct analysis *analysis;
	struct observed *const *threads;
	size_t count;
	struct graph_node *nodes; /* every wait that has an owner, resolved */
	struct map busy_locks;    /* those seen to change hands */
};

void waiters_init(struct waiters *waiters, const struct analysis *analysis);
void waiters_done(struct waiters *waiters);

/* Whether its wait is of a kind that is a stall if it lasts. */
bool waiter_is_suspect(const struct waiters *waiters, size_t index);
/* Whether it was in this one wait, behind one owner, for the whole window. */
bool waiter_has_lasted(const struct waiters *waiters, size_t index);
/* Whether a watcher has seen enough of that wait before the window. True where there is no watcher. */
bool waiter_is_old(const struct waiters *waiters, size_t index);
/* All three, or an exit that drags on. */
bool waiter_is_stalled(const struct waiters *waiters, size_t index);

bool waiter_is_abandoned(const struct waiters *waiters, size_t index);

enum cycle_state {
	CYCLE_TIMED,
	CYCLE_UNCONFIRMED,
	CYCLE_CONFIRMED,
};
enum cycle_state waiters_cycle_state(const struct waiters *waiters, size_t member);
