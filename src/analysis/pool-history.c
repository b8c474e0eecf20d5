#include "analysis/pool-history.h"

static bool is_wanted(const struct pool *pool)
{
	return pool->is_full && (pool->queued || pool->waiters.count);
}

void pool_histories_add(struct pool_histories *histories, const struct pool_vector *pools, uint64_t time_us)
{
	histories->current.count = 0;
	histories->seen_us = time_us;
	FOREACH (pool, *pools) {
		struct pool_history *history;
		MAP_RECALL(&histories->by_key, pool->key, history);
		if (!is_wanted(pool))
			history->still_us = 0;
		else if (!history->still_us || pool->mark != history->last.mark)
			history->still_us = time_us;
		history->last = *pool;
		history->seen_us = time_us;
		VECTOR_ADD(&histories->current, history);
	}
}

const struct pool_history *pool_histories_find(const struct pool_histories *histories, uint64_t key)
{
	const struct pool_history *history = map_get(&histories->by_key, key);
	return history && history->seen_us == histories->seen_us ? history : NULL;
}

void pool_histories_done(struct pool_histories *histories)
{
	free(histories->current.items);
	map_done(&histories->by_key);
	*histories = (struct pool_histories){0};
}
