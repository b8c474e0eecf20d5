/* The pools and queues over a series of looks. */
#pragma once

#include "base/map.h"
#include "model/pool.h"

struct pool_history {
	struct pool last;
	uint64_t seen_us; /* when it was last read */
	uint64_t
		still_us; /* since when every reading has found it wanted, full and unmoved; 0 if it is not */
};

/* A zeroed one is empty. */
struct pool_histories {
	VECTOR(struct pool_history *) current; /* those in the last reading, in its order */
	struct map by_key;
	uint64_t seen_us; /* the time of that reading */
};

void pool_histories_add(struct pool_histories *histories, const struct pool_vector *pools, uint64_t time_us);
/* NULL unless the last reading has it. */
const struct pool_history *pool_histories_find(const struct pool_histories *histories, uint64_t key);
void pool_histories_done(struct pool_histories *histories);
