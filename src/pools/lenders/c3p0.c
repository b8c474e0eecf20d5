/* c3p0, which has a card with two times for each connection. */
#include "pools/lenders/lender.h"

#define AWAIT "resourcepool.BasicResourcePool.awaitAvailable"

static struct stock find(struct wait_context *context, const struct snapshot_thread *waiter)
{
	return (struct stock){stack_find_by_field(context->snapshot->vm, waiter, AWAIT, "managed")};
}

static bool read_pool(struct vm *vm, const struct stock *stock, struct pool *pool,
                      struct address_vector *lent)
{
	int64_t limit, idle = container_size(vm, object_follow(vm, stock->pool, "unused"));
	_cleanup_(vector_done) struct container_entries cards = {0};
	if (idle < 0 || !object_follow_number(vm, stock->pool, "max", 4, &limit) ||
	    !container_add_entries(vm, object_follow(vm, stock->pool, "managed"), &cards))
		return false;
	pool->size = cards.count;
	pool->limit = MAX(limit, 0);
	pool->is_full = idle == 0;

	FOREACH (card, cards) {
		int64_t lent_at;
		if (!object_follow_number(vm, card->value, "checkout_time", 8, &lent_at))
			return false;
		pool_mark_add(pool, card->hash, lent_at);
		if (lent_at > 0) {
			pool->busy++;
			VECTOR_ADD(lent, object_follow(vm, card->key, "physicalConnection"));
		}
	}
	return true;
}

const struct lender c3p0_lender = {
	.type = "c3p0",
	.waits_in = STRINGS(AWAIT),
	.makes_in = STRINGS("AcquireTask.run"),
	.wrappers = STRINGS("c3p0.impl.NewProxy"),
	.find = find,
	.read = read_pool,
};
