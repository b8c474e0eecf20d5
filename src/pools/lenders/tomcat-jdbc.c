/* Tomcat's own pool of connections, which has a queue of the idle ones and another of those that are lent. */
#include "pools/lenders/lender.h"

#define BORROW "jdbc.pool.ConnectionPool.borrowConnection"

static struct stock find(struct wait_context *context, const struct snapshot_thread *waiter)
{
	return (struct stock){stack_find_by_field(context->snapshot->vm, waiter, BORROW, "waitcount")};
}

static bool read_pool(struct vm *vm, const struct stock *stock, struct pool *pool,
                      struct address_vector *lent)
{
	uint64_t queue = object_follow(vm, stock->pool, "idle");
	int64_t size, limit, borrowed, returned;
	/* The fair queue is Tomcat's, with a list inside. */
	int64_t idle = MAX(container_size(vm, queue), container_size(vm, object_follow(vm, queue, "items")));
	_cleanup_(vector_done) struct address_vector busy = {0};
	if (idle < 0 || !container_add_queued(vm, object_follow(vm, stock->pool, "busy"), &busy) ||
	    !object_follow_number(vm, stock->pool, "size.value", 4, &size) ||
	    !object_follow_number(vm, stock->pool, "poolProperties.maxActive", 4, &limit) ||
	    !object_follow_number(vm, stock->pool, "borrowedCount.value", 8, &borrowed) ||
	    !object_follow_number(vm, stock->pool, "returnedCount.value", 8, &returned))
		return false;

	pool->name = object_text(vm, object_follow(vm, stock->pool, "poolProperties.name"));
	pool->size = MAX(size, 0);
	pool->limit = MAX(limit, 0);
	pool->busy = busy.count;
	pool->is_full = idle == 0;
	pool_mark_add(pool, borrowed, returned);
	FOREACH (connection, busy)
		VECTOR_ADD(lent, object_follow(vm, *connection, "connection"));
	return true;
}

const struct lender tomcat_jdbc_lender = {
	.type = "Tomcat JDBC",
	.waits_in = STRINGS("jdbc.pool.FairBlockingQueue.poll", BORROW),
	.makes_in = STRINGS("jdbc.pool.ConnectionPool.createConnection"),
	.wrappers = STRINGS(".$Proxy", "jdbc.pool.ProxyConnection", "jdbc.pool.DisposableConnectionFacade",
                            "jdbc.pool.StatementFacade", "jdbc.pool.TrapException", "jdbc.pool.interceptor.",
                            "jdbc.pool.PooledConnection"),
	.find = find,
	.read = read_pool,
};
