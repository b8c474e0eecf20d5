#include "analysis/pool-figures.h"

/* Each event loop is a pool, so there may be thousands. */
#define POOLS_REPORTED_MAX 200

static int most_telling_first(const void *left, const void *right)
{
	const struct pool *a = *(const struct pool *const *)left, *b = *(const struct pool *const *)right;
	return COMPARE(pool_is_wanted(b), pool_is_wanted(a)) ?: COMPARE(b->size, a->size) ?: COMPARE(a->key, b->key);
}

void pool_figures_add(struct report *report, const struct pool_histories *histories)
{
	_cleanup_(vector_done) VECTOR(const struct pool *) pools = {0};
	FOREACH (history, histories->all)
		if ((*history)->last_us == histories->last_us)
			VECTOR_ADD(&pools, &(*history)->last);
	VECTOR_SORT(&pools, most_telling_first);
	pools.count = MIN(pools.count, POOLS_REPORTED_MAX);

	report->pools.items = arena_alloc(&report->arena, pools.count, sizeof(*report->pools.items));
	report->pools.count = 0;
	FOREACH (entry, pools) {
		const struct pool *pool = *entry;
		report->pools.items[report->pools.count++] = (struct pool_figures){
			.kind = pool->kind,
			.type = pool->type,
			.name = pool->name,
			.size = pool->size,
			.limit = pool->limit,
			.busy = pool->busy,
			.queued = pool->queued,
			.waiting = pool->waiters.count,
		};
	}
}
