/* What became of the threads that could make a still pool move. Where none is known, its waiters stand in. */
#pragma once

#include "analysis/conclusion.h"

/* What all pools are judged against. There may be thousands of them. */
struct pool_setting {
	const struct conclusion *conclusion;
	struct tid_set lock_holders; /* at the end of a chain with a stalled waiter in it */
	struct tid_set computing;
	struct map pools_served; /* from a tid to the number of still pools that it serves */
};

/* This fills conclusion->chains, which must then stay as they are. */
void pool_setting_init(struct pool_setting *setting, struct conclusion *conclusion);
void pool_setting_done(struct pool_setting *setting);

struct pool_servers {
	size_t count;
	bool at_work; /* they, or those that they wait for, so the pool is only busy */
	struct index_vector
		roots; /* the threads at the ends of their chains that stand still, and are in no cause */

	/* How many of them are held up by something else. */
	size_t behind_locks, behind_pools, explained;
	struct cause *explanation; /* of the last that is explained */
};

void pool_servers_examine(struct pool_servers *servers, const struct pool_setting *setting,
                          const struct pool_history *pool);
void pool_servers_done(struct pool_servers *servers);

/* For how long before the window a watcher has seen the pool and its roots stand still. */
uint64_t pool_servers_age(const struct waiters *waiters, const struct pool_history *pool,
                          const struct pool_servers *servers);
