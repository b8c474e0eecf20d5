/* Apache Commons Pool 2, which DBCP and Jedis are built on. A keyed pool has a part for each key, with the
 * same fields as a plain pool. */
#include "pools/lenders/lender.h"

#define BORROW "ObjectPool.borrowObject"

static bool has_reached(struct vm *vm, uint64_t counted, const char *count_path, uint64_t pool,
                        const char *limit_path)
{
	int64_t count, limit;
	return object_follow_number(vm, counted, count_path, 4, &count) &&
	       object_follow_number(vm, pool, limit_path, 4, &limit) && limit >= 0 && count >= limit;
}

static struct stock find(struct wait_context *context, const struct snapshot_thread *waiter)
{
	struct vm *vm = context->snapshot->vm;
	uint64_t pool = stack_find_by_field(vm, waiter, BORROW, "borrowedCount");
	if (!object_any_field(vm, pool, "poolMap"))
		return (struct stock){pool};

	uint64_t part = stack_find_by_field(vm, waiter, BORROW, "numInterested");
	if (!part)
		return (struct stock){0};
	bool any_key_will_do = has_reached(vm, pool, "numTotal.value", pool, "maxTotal") &&
	                       !has_reached(vm, part, "createCount.value", pool, "maxTotalPerKey");
	return (struct stock){pool, any_key_will_do ? 0 : part};
}

/* Its name in JMX if it was given one, and otherwise the class that makes its objects. */
static const char *name_of(struct vm *vm, uint64_t pool)
{
	uint64_t bean = object_follow(vm, pool, "objectName") ?: object_follow(vm, pool, "oname");
	const char *properties = object_text(vm, object_follow(vm, bean, "_canonicalName"));
	const char *name = properties ? strstr(properties, "name=") : NULL;
	if (name) {
		name += strlen("name=");
		name += *name == '"';
		name = arena_strndup(&vm->report->arena, name, strcspn(name, ",\""));
	}
	const char *number = starts_with(name, "pool");
	if (name && !(number && number[strspn(number, "0123456789")] == '\0'))
		return name;
	return class_name(vm, object_class(vm, object_follow(vm, pool, "factory")));
}

static bool is_lent(struct vm *vm, uint64_t pooled)
{
	return equals_any(object_text(vm, object_follow(vm, pooled, "state.name")),
	                  STRINGS("ALLOCATED", "RETURNING"));
}

static bool add_part(struct vm *vm, uint64_t part, struct pool *pool, struct address_vector *lent)
{
	_cleanup_(vector_done) struct container_entries objects = {0};
	int64_t idle = container_size(vm, object_follow(vm, part, "idleObjects"));
	if (idle < 0 || !container_add_entries(vm, object_follow(vm, part, "allObjects"), &objects))
		return false;
	pool->size += objects.count;
	pool->is_full &= idle == 0;
	FOREACH (entry, objects) {
		int64_t loans;
		if (!object_follow_number(vm, entry->value, "borrowedCount", 8, &loans))
			return false;
		pool_mark_add(pool, entry->hash, loans);
		if (is_lent(vm, entry->value)) {
			pool->busy++;
			VECTOR_ADD(lent, object_follow(vm, entry->value, "object"));
		}
	}
	return true;
}

static bool read_pool(struct vm *vm, const struct stock *stock, struct pool *pool,
                      struct address_vector *lent)
{
	int64_t limit;
	if (!object_follow_number(vm, stock->pool, stock->part ? "maxTotalPerKey" : "maxTotal", 4, &limit))
		return false;
	pool->name = name_of(vm, stock->pool);
	pool->limit = MAX(limit, 0);
	pool->is_full = true;

	_cleanup_(vector_done) struct container_entries parts = {0};
	if (stock->part || !container_add_entries(vm, object_follow(vm, stock->pool, "poolMap"), &parts))
		return add_part(vm, stock->part ?: stock->pool, pool, lent);
	FOREACH (part, parts)
		if (!add_part(vm, part->value, pool, lent))
			return false;
	return true;
}

const struct lender commons_pool_lender = {
	.type = "Commons Pool",
	/* One that finds the last place taken by an object in the making waits to see if that fails. */
	.waits_in = STRINGS("pool2.impl.LinkedBlockingDeque.takeFirst",
                            "pool2.impl.LinkedBlockingDeque.pollFirst", "pool2.impl.GenericObjectPool.create",
                            "GenericObjectPool.wait", "pool2.impl.GenericKeyedObjectPool.create"),
	.makes_in =
		STRINGS("pool2.impl.GenericObjectPool.create", "pool2.impl.GenericKeyedObjectPool.create"),
	.wrappers = STRINGS("dbcp2.Delegating", "$PoolGuardConnectionWrapper"),
	.find = find,
	.read = read_pool,
};
