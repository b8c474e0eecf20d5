#include "analysis/pool-history.h"

static void add_reading(struct pool_histories *histories, const struct pool *pool,
                        struct standstills *standstills)
{
	struct pool_history *history;
	if (!MAP_RECALL(&histories->by_key, pool->key, history)) {
		*history = (struct pool_history){*pool, histories->last_us, .is_still = true};
		VECTOR_ADD(&histories->all, history);
	}
	history->is_still &= pool_is_wanted(pool) && pool->mark == history->last.mark;
	history->last = *pool;
	history->last_us = histories->last_us;
	if (!pool->is_full)
		return;

	const struct tid_list *leads = pool->waiters.count ? &pool->waiters : &pool->servers;
	history->age_us =
		standstill_note(standstills, pool->key, pool->mark, leads->count ? leads->items[0] : 0);
	history->was_reported = standstill_is_reported(standstills, pool->key);
	if (!pool_runs_tasks(pool->kind))
		standstill_give_grace(standstills, pool->key);
}

void pool_histories_add(struct pool_histories *histories, const struct pool_vector *pools, uint64_t time_us,
                        struct standstills *standstills)
{
	histories->last_us = time_us;
	FOREACH (pool, *pools)
		add_reading(histories, pool, standstills);
	/* The other kinds are found through their waiters, which may be between two tries. */
	FOREACH (history, histories->all)
		if (pool_runs_tasks((*history)->last.kind) && (*history)->last_us != time_us)
			(*history)->is_still = false;
}

const struct pool_history *pool_histories_find(const struct pool_histories *histories, uint64_t key)
{
	return map_get(&histories->by_key, key);
}

void pool_histories_done(struct pool_histories *histories)
{
	free(histories->all.items);
	map_done(&histories->by_key);
	*histories = (struct pool_histories){0};
}
