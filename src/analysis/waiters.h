/* The wait graph of an analysis, and which waits in it matter. Threads are named by their index. */
#pragma once

#include "analysis/analysis.h"
#include "analysis/chains.h"
#include "analysis/stuck.h"
#include "base/map.h"

struct waiters {
	const struct analysis *analysis;
	struct observed *const *threads;
	size_t count;
	struct chain_link *links;  /* from each waiter to its owner, resolved */
	struct thread_waits waits; /* says which can never move */
	struct map busy_locks;     /* those seen to change hands */
	struct map served; /* a bool for each list of owners of whom any will do: whether one is at work */
	struct map suspect_pools; /* from each server and waiter of a pool that may be stalled to that pool */
	size_t starved;           /* how many of the threads are */
};

void waiters_init(struct waiters *waiters, const struct analysis *analysis);
void waiters_done(struct waiters *waiters);
/* CHAIN_END if there is no such thread. */
size_t waiters_index_of(const struct waiters *waiters, pid_t tid);

/* Whether its wait is of a kind that is a stall if it lasts. */
bool waiter_is_suspect(const struct waiters *waiters, size_t index);
/* Whether it was in this one wait, behind one owner, for the whole window. */
bool waiter_has_lasted(const struct waiters *waiters, size_t index);
/* Whether a watcher has seen enough of that wait before the window. True where there is no watcher. */
bool waiter_is_old(const struct waiters *waiters, size_t index);
/* All three, or an exit that drags on. */
bool waiter_is_stalled(const struct waiters *waiters, size_t index);

/* How long it is known to have been in its wait, or in its crash. */
uint64_t waiter_time_in_wait(const struct waiters *waiters, size_t index);

/* Whether nobody is left to release its lock. */
bool waiter_has_lost_its_owner(const struct waiters *waiters, size_t index);
/* The same, in a wait that neither a timeout nor another thread can end. */
bool waiter_is_abandoned(const struct waiters *waiters, size_t index);
/* Whether a thread that gets no CPU may be the one that would end its wait. */
bool waiter_may_await_starved(const struct waiters *waiters, size_t index);

VECTOR_TYPE(index_vector, size_t);

/* Appends the thread and all on whom its wait rests: its owner, or each of them if any would do, and so on.
 * Those in `seen` are passed over, and the others are added to it. */
void waiters_gather(const struct waiters *waiters, size_t index, struct tid_set *seen,
                    struct index_vector *found);
