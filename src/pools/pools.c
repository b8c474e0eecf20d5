#include "pools/pools.h"

#include "base/log.h"
#include "hotspot/heap-guard.h"
#include "pools/executors/executors.h"
#include "pools/lenders/queues.h"
#include "pools/lenders/resources.h"

static bool read_once(struct wait_context *look, struct pool_vector *pools, struct task_wait_vector *tasks)
{
	/* What readers keep is of one attempt. */
	_cleanup_(wait_context_done) struct wait_context context;
	wait_context_init(&context, look->snapshot, look->now_us);
	struct heap_guard guard = heap_guard_begin(look->snapshot->vm);
	if (guard.collecting)
		return false;
	queues_read(&context, pools);
	resources_read(&context, pools);
	executors_read(&context, pools, tasks);
	return heap_guard_holds(look->snapshot->vm, &guard);
}

/* NULL if it is in no wait that a pool could explain. */
static struct snapshot_thread *ownerless_waiter(const struct map *by_tid, pid_t tid)
{
	struct snapshot_thread *thread = map_get(by_tid, tid);
	if (!thread || !thread->waits || wait_has(&thread->wait, TRAIT_LOCK))
		return NULL;
	return thread->wait.owner_state == OWNER_UNKNOWN || thread->wait.pool ? thread : NULL;
}

static void wait_for_pool(struct snapshot_thread *thread, const struct pool *pool, bool has_way_out)
{
	struct wait *wait = &thread->wait;
	bool runs_tasks = pool_runs_tasks(pool->kind);
	wait->pool = pool->key;
	wait->owners = pool->is_full ? pool->servers : (struct tid_list){0};
	wait->owner = wait->owners.count ? wait->owners.items[0] : 0;
	wait->owner_state = wait->owner ? OWNER_THREAD : OWNER_UNKNOWN;
	wait->any_owner_will_do = true;
	/* Nothing records who holds a connection or drains a queue, and any thread could. */
	wait->inferred = wait->owner && !runs_tasks;
	wait->has_way_out = has_way_out || pool->can_grow || !runs_tasks;
	thread->lock_epoch = pool->mark ?: 1;
}

static void link_pool(const struct map *by_tid, const struct pool *pool)
{
	FOREACH (tid, pool->workers) {
		struct snapshot_thread *worker = map_get(by_tid, *tid);
		if (worker)
			worker->model.pool = pool->name ?: pool->type;
	}
	FOREACH (tid, pool->waiters) {
		struct snapshot_thread *waiter = ownerless_waiter(by_tid, *tid);
		if (waiter)
			wait_for_pool(waiter, pool, false);
	}
}

static void link_task(const struct map *by_tid, const struct map *pools, const struct task_wait *task)
{
	struct snapshot_thread *waiter = ownerless_waiter(by_tid, task->waiter);
	const struct pool *pool = map_get(pools, task->pool);
	if (waiter && pool) {
		wait_for_pool(waiter, pool, task->has_way_out);
	} else if (waiter && task->runner && !waiter->wait.pool) {
		waiter->wait.owner_state = OWNER_THREAD;
		waiter->wait.owner = task->runner;
		waiter->wait.owner_runs_stage = true;
		waiter->wait.has_way_out = task->has_way_out;
	}
}

bool pools_read(struct wait_context *context, struct pool_vector *pools)
{
	/* Only its frames tell an idle worker from a stuck one. */
	const bool *lost = context->snapshot->vm->lost;
	if (lost[LOSS_POOLS] || lost[LOSS_FRAMES] || lost[LOSS_COMPILED_FRAMES])
		return true;
	_cleanup_(vector_done) struct task_wait_vector tasks = {0};
	if (!read_once(context, pools, &tasks)) {
		pools->count = 0;
		return false;
	}

	if (!pools->count && !tasks.count)
		return true;

	_cleanup_(map_done) struct map by_tid = {0}, by_key = {0};
	FOREACH (thread, context->snapshot->threads)
		map_put(&by_tid, (*thread)->model.tid, *thread);
	FOREACH (pool, *pools) {
		log_debug("%s %s: size %zu of %zu, %zu busy, %zu queued, full %d, can grow %d, %zu servers, "
		          "%zu waiters, mark %jx",
		          pool->type, pool->name ?: "", pool->size, pool->limit, pool->busy, pool->queued,
		          pool->is_full, pool->can_grow, pool->servers.count, pool->waiters.count,
		          (uintmax_t)pool->mark);
		map_put(&by_key, pool->key, pool);
		link_pool(&by_tid, pool);
	}
	FOREACH (task, tasks)
		link_task(&by_tid, &by_key, task);
	return true;
}
