/* The pools and queues over a series of looks. */
#pragma once

#include "analysis/standstills.h"
#include "model/pool.h"

struct pool_history {
	struct pool last;
	uint64_t first_us, last_us; /* when it was read */
	uint64_t age_us;            /* for how long a watcher's earlier inspections have found it so */
	bool is_still;              /* every reading has found it full, wanted and with one mark */
	bool was_reported;          /* by a watcher, and it has not moved since */
};

/* A zeroed one is empty. */
struct pool_histories {
	VECTOR(struct pool_history *) all;
	struct map by_key;
	uint64_t last_us; /* the time of the last reading */
};

/* `standstills` may be NULL. */
void pool_histories_add(struct pool_histories *histories, const struct pool_vector *pools, uint64_t time_us,
                        struct standstills *standstills);
/* NULL if no reading had it. */
const struct pool_history *pool_histories_find(const struct pool_histories *histories, uint64_t key);
/* Leaves it empty. */
void pool_histories_done(struct pool_histories *histories);
