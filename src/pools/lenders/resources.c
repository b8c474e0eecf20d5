#include "pools/lenders/resources.h"

#include "base/log.h"
#include "hotspot/identity.h"
#include "pools/lenders/holders.h"

static const struct lender *const lenders[] = {
	&hikari_lender, &commons_pool_lender,  &tomcat_jdbc_lender,
	&c3p0_lender,   &http_client_4_lender, &http_client_5_lender,
};

static const struct lender *lender_waiting_in(const char *function)
{
	for (size_t i = 0; i < ELEMENTS(lenders); i++)
		if (contains_any(function, lenders[i]->waits_in))
			return lenders[i];
	return NULL;
}

const char *lender_type_awaited(const struct thread *thread)
{
	const struct lender *lender = NULL;
	FOREACH (frame, thread->frames) {
		if ((*frame)->origin != ORIGIN_APPLICATION)
			continue;
		lender = lender ?: lender_waiting_in((*frame)->function);
		if (!lender)
			return NULL;
		if (!lender->waits_under || contains((*frame)->function, lender->waits_under))
			return lender->type;
	}
	return NULL;
}

static const struct lender *lender_awaited(struct wait_context *context, const struct snapshot_thread *thread)
{
	const char *function = innermost_library_call(thread);
	const struct lender **found;
	if (!RECALL(context, "lenders", (uintptr_t)function, found))
		*found = lender_waiting_in(function);
	return *found;
}

/* NULL unless the thread waits for a pool that can be read. A new one is added to `lendings`. */
static struct lending *lending_awaited(struct wait_context *context, const struct snapshot_thread *thread,
                                       struct lending_vector *lendings)
{
	struct vm *vm = context->snapshot->vm;
	const struct lender *lender = lender_awaited(context, thread);
	struct stock stock = lender ? lender->find(context, thread) : (struct stock){0};
	if (!stock.pool)
		return NULL;

	uint64_t key = object_identity(vm, stock.part ?: stock.pool);
	struct lending *lending;
	if (RECALL(context, "lendings", key, lending))
		return lending->lender ? lending : NULL;
	lending->pool = (struct pool){.kind = POOL_RESOURCES, .key = key, .type = lender->type};
	if (!lender->read(vm, &stock, &lending->pool, &lending->lent)) {
		log_debug("thread %d waits for a pool of %s, but of an unknown version", thread->model.tid,
		          lender->type);
		free(lending->lent.items);
		return NULL;
	}
	lending->lender = lender;
	lending->stock = stock;
	return *VECTOR_ADD(lendings, lending);
}

static struct pool finish(struct arena *arena, struct lending *lending)
{
	ARENA_KEEP(arena, lending->pool.waiters, lending->waiters);
	ARENA_KEEP(arena, lending->pool.servers, lending->servers);
	free(lending->lent.items);
	free(lending->waiters.items);
	free(lending->servers.items);
	tid_set_done(&lending->is_server);
	return lending->pool;
}

void resources_read(struct wait_context *context, struct pool_vector *pools)
{
	struct snapshot *snapshot = context->snapshot;
	_cleanup_(vector_done) struct lending_vector lendings = {0};
	_cleanup_(tid_set_done) struct tid_set waiters = {0};
	bool any_is_full = false;
	FOREACH (thread, snapshot->threads) {
		struct lending *lending = lending_awaited(context, *thread, &lendings);
		if (!lending)
			continue;
		VECTOR_ADD(&lending->waiters, (*thread)->model.tid);
		tid_set_add(&waiters, (*thread)->model.tid);
		any_is_full |= lending->pool.is_full;
	}
	if (any_is_full)
		holders_find(context, &lendings, &waiters);
	FOREACH (lending, lendings)
		VECTOR_ADD(pools, finish(&snapshot->report->arena, *lending));
}
