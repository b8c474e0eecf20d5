/* HikariCP keeps all its connections in one list, each with a state. */
#include "pools/lenders/lender.h"

enum {
	STATE_FREE = 0,
	STATE_LENT = 1,
};

static struct stock find(struct wait_context *context, const struct snapshot_thread *waiter)
{
	struct vm *vm = context->snapshot->vm;
	uint64_t bag = stack_find_by_field(vm, waiter, "hikari.util.ConcurrentBag.borrow", "sharedList");
	return (struct stock){object_follow(vm, bag, "listener")};
}

static bool read_state(struct vm *vm, uint64_t entry, int64_t *ret)
{
	/* It was an AtomicInteger in early versions. */
	return object_follow_number(vm, entry, "state.value", 4, ret) ||
	       object_follow_number(vm, entry, "state", 4, ret);
}

static bool read_pool(struct vm *vm, const struct stock *stock, struct pool *pool,
                      struct address_vector *lent)
{
	int64_t limit;
	uint64_t array = object_follow(vm, stock->pool, "connectionBag.sharedList.array");
	if (!array || !object_follow_number(vm, stock->pool, "config.maxPoolSize", 4, &limit))
		return false;
	_cleanup_(vector_done) struct address_vector entries = {0};
	container_add_array(vm, array, &entries);
	pool->name = object_text(vm, object_follow(vm, stock->pool, "poolName"));
	pool->limit = MAX(limit, 0);
	pool->size = entries.count;
	pool->is_full = true;

	FOREACH (entry, entries) {
		int64_t state, accessed;
		if (!read_state(vm, *entry, &state) ||
		    !object_follow_number(vm, *entry, "lastAccessed", 8, &accessed))
			return false;
		pool_mark_add(pool, accessed, state);
		pool->is_full &= state != STATE_FREE;
		pool->busy += state == STATE_LENT;
		/* A proxy that was closed still leads to the entry, but no longer to the connection. */
		if (state == STATE_LENT)
			VECTOR_ADD(lent, object_follow(vm, *entry, "connection"));
	}
	return true;
}

const struct lender hikari_lender = {
	.type = "HikariCP",
	.waits_in =
		STRINGS("hikari.util.ConcurrentBag.borrow", "hikari.util.QueuedSequenceSynchronizer.wait"),
	.makes_in = STRINGS("hikari.pool.HikariPool$PoolEntryCreator.call"),
	.wrappers = STRINGS("hikari.pool.HikariProxy"),
	.find = find,
	.read = read_pool,
};
