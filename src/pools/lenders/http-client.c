/* Apache HttpClient 4 and 5. A pool has a limit for each route and, unless it is a lax one, another for all.
 */
#include "pools/lenders/lender.h"

#define LEASE_4 "http.pool.AbstractConnPool.getPoolEntryBlocking"
#define LEASE_5 "impl.io.PoolingHttpClientConnectionManager$"

struct destination {
	const char *scheme, *host;
	int64_t port;
};

/* A route is an HttpRoute or just its host. */
static struct destination destination_of(struct vm *vm, uint64_t route)
{
	uint64_t target = object_follow(vm, route, "targetHost") ?: route;
	uint64_t host = object_follow(vm, target, "host") ?: target;
	struct destination to = {
		object_text(vm, object_follow(vm, target, "schemeName")),
		object_text(vm, object_follow(vm, host, "lcName") ?: object_follow(vm, host, "lcHostname")),
	};
	object_follow_number(vm, host, "port", 4, &to.port);
	return to;
}

/* Each request has a route object of its own, so they are compared by where they lead. */
static uint64_t route_key(struct vm *vm, uint64_t map, uint64_t route)
{
	struct destination to = destination_of(vm, route);
	return hash_number(hash_string(hash_string(map ^ HASH_START, to.scheme), to.host), to.port);
}

static const char *route_name(struct vm *vm, uint64_t route)
{
	struct destination to = destination_of(vm, route);
	if (!to.scheme || !to.host)
		return NULL;
	struct arena *arena = &vm->report->arena;
	return arena_printf(arena, "%s://%s%s", to.scheme, to.host,
	                    to.port > 0 ? arena_printf(arena, ":%d", (int)to.port) : "");
}

/* 0 if there is none, or if several routes lead there. */
static uint64_t part_for_route(struct wait_context *context, uint64_t pool, uint64_t route)
{
	struct vm *vm = context->snapshot->vm;
	uint64_t *part;
	bool *listed;
	if (!RECALL(context, "listed routes", pool, listed)) {
		_cleanup_(vector_done) struct container_entries parts = {0};
		container_add_entries(vm, object_follow(vm, pool, "routeToPool"), &parts);
		FOREACH (entry, parts) {
			bool is_second = RECALL(context, "routes", route_key(vm, pool, entry->key), part);
			*part = is_second ? 0 : entry->value;
		}
	}
	RECALL(context, "routes", route_key(vm, pool, route), part);
	return *part;
}

static int64_t limit_of_part(struct vm *vm, uint64_t pool, uint64_t part)
{
	int64_t limit = -1;
	if (object_follow_number(vm, part, "max", 4, &limit))
		return limit;
	object_follow_number(vm, pool, "defaultMaxPerRoute", 4, &limit);
	_cleanup_(vector_done) struct container_entries limits = {0};
	container_add_entries(vm, object_follow(vm, pool, "maxPerRoute"), &limits);
	uint64_t wanted = route_key(vm, pool, object_follow(vm, part, "route"));
	FOREACH (entry, limits)
		if (route_key(vm, pool, entry->key) == wanted)
			object_follow_number(vm, entry->value, "value", 4, &limit);
	return limit;
}

static bool any_route_will_do(struct vm *vm, uint64_t pool, uint64_t part)
{
	int64_t leased = container_size(vm, object_follow(vm, part, "leased"));
	/* With only one route in use, its name is worth keeping. */
	return object_any_field(vm, pool, "maxTotal") && leased < limit_of_part(vm, pool, part) &&
	       leased < container_size(vm, object_follow(vm, pool, "leased"));
}

static struct stock stock_for_route(struct wait_context *context, uint64_t pool, uint64_t route)
{
	uint64_t part = route ? part_for_route(context, pool, route) : 0;
	if (!part)
		return (struct stock){0};
	bool *whole;
	if (!RECALL(context, "routes behind the total", part, whole))
		*whole = any_route_will_do(context->snapshot->vm, pool, part);
	return (struct stock){pool, *whole ? 0 : part};
}

static struct stock find_4(struct wait_context *context, const struct snapshot_thread *waiter)
{
	struct vm *vm = context->snapshot->vm;
	return stock_for_route(context, stack_find_by_field(vm, waiter, LEASE_4, "routeToPool"),
	                       stack_find_by_field(vm, waiter, LEASE_4, "targetHost")
	                               ?: stack_find_by_field(vm, waiter, LEASE_4, "schemeName"));
}

static struct stock find_5(struct wait_context *context, const struct snapshot_thread *waiter)
{
	struct vm *vm = context->snapshot->vm;
	uint64_t request = stack_find_by_field(vm, waiter, LEASE_5, "val$leaseFuture");
	return stock_for_route(context, object_follow(vm, request, "this$0.pool"),
	                       object_follow(vm, request, "val$route"));
}

static bool read_pool(struct vm *vm, const struct stock *stock, struct pool *pool,
                      struct address_vector *lent)
{
	int64_t total = INT32_MAX;
	object_follow_number(vm, stock->pool, "maxTotal", 4, &total);
	int64_t limit = stock->part ? MIN(limit_of_part(vm, stock->pool, stock->part), total) : total;
	_cleanup_(vector_done) struct container_entries leased = {0};
	if (limit < 0 ||
	    !container_add_entries(vm, object_follow(vm, stock->part ?: stock->pool, "leased"), &leased))
		return false;
	pool->name = stock->part ? route_name(vm, object_follow(vm, stock->part, "route")) : "all routes";
	pool->size = pool->busy = leased.count;
	pool->limit = limit;
	pool->is_full = leased.count >= pool->limit;

	FOREACH (entry, leased) {
		int64_t returned_at;
		if (!object_follow_number(vm, entry->key, "updated", 8, &returned_at))
			return false;
		pool_mark_add(pool, entry->hash, returned_at);
		VECTOR_ADD(lent, entry->key);
	}
	return true;
}

const struct lender http_client_4_lender = {
	.type = "HttpClient",
	.waits_in = STRINGS(LEASE_4, "http.pool.PoolEntryFuture.await"),
	.wrappers =
		STRINGS("impl.conn.CPoolProxy", "execchain.ConnectionHolder", "execchain.HttpResponseProxy",
                        "execchain.ResponseEntityProxy", ".EofSensorInputStream"),
	.find = find_4,
	.read = read_pool,
};

const struct lender http_client_5_lender = {
	.type = "HttpClient",
	.waits_in = STRINGS("core5.concurrent.BasicFuture.get"),
	.waits_under = LEASE_5,
	.wrappers = STRINGS("$InternalConnectionEndpoint", "classic.InternalExecRuntime",
                            "classic.CloseableHttpResponse", "classic.ResponseEntityProxy",
                            ".EofSensorInputStream", "atomic.AtomicReference"),
	.find = find_5,
	.read = read_pool,
};
