/* Jetty's QueuedThreadPool. Its acceptors, selectors and reserved threads are jobs that never end, and so
 * take no other. */
#include "base/text.h"
#include "model/idioms.h"
#include "pools/executors/executor.h"
#include "pools/executors/work-queue.h"

static uint64_t executor_of(struct vm *vm, uint64_t runner, uint64_t thread_object)
{
	return field_object(vm, runner, "this$0");
}

static bool has_frame(const struct worker *worker, const char *const *functions)
{
	FOREACH (frame, worker->thread->model.frames)
		if (contains_any((*frame)->function, functions))
			return true;
	return false;
}

/* Returns whether a thread is reserved. It comes back for a job once it has long been idle. */
static bool read_workers(struct executor *executor, bool any_is_idle)
{
	bool any_is_reserved = false;
	FOREACH (worker, executor->workers) {
		if (!worker_was_seen(worker)) {
			if (!any_is_idle)
				executor_add_server(executor, worker);
		} else if (thread_find_frame(&worker->thread->model, IDIOM_AWAITS_TASK)) {
			any_is_reserved |= has_frame(worker, STRINGS("$ReservedThread.reservedWait",
			                                             "$ReservedThread.waitForTask"));
		} else if (!has_frame(worker, STRINGS(".AbstractConnector$Acceptor.run"))) {
			executor_add_server(executor, worker);
		}
	}
	return any_is_reserved;
}

static bool read_pool(struct wait_context *context, struct executor *executor)
{
	struct vm *vm = context->snapshot->vm;
	uint64_t object = executor->object;
	if (!object_has_fields(vm, object, STRINGS("_counts", "_jobs", "_maxThreads")))
		return false;

	uint64_t counts = field_long(vm, field_object(vm, object, "_counts"), "value");
	int32_t threads = (int32_t)(counts >> 32), idle_less_queued = (int32_t)counts;
	int32_t limit = field_int(vm, object, "_maxThreads");
	struct work_queue jobs = work_queue_read(vm, field_object(vm, object, "_jobs"), NULL);
	bool any_is_idle = idle_less_queued + (int64_t)jobs.length > 0;
	bool any_is_reserved = read_workers(executor, any_is_idle);

	struct pool *pool = &executor->pool;
	pool->type = "Jetty QueuedThreadPool";
	pool->name = object_text(vm, field_object(vm, object, "_name"));
	pool->size = executor->workers.count;
	pool->limit = MAX(limit, 0);
	pool->busy = executor->servers.count;
	pool->queued = jobs.length;
	pool->mark = jobs.head_mark;
	pool->can_grow = threads < limit || any_is_reserved;
	pool->is_full = !any_is_idle && threads >= limit && (size_t)threads == pool->size && pool->busy > 0;
	return true;
}

static void list_tasks(struct vm *vm, const struct executor *executor, struct task_lists *tasks)
{
	work_queue_read(vm, field_object(vm, executor->object, "_jobs"), &tasks->ready);
}

const struct executor_kind jetty_kind = {
	.tie = ".QueuedThreadPool$Runner",
	.method = ".QueuedThreadPool$Runner.run",
	.executor_of = executor_of,
	.read = read_pool,
	.list_tasks = list_tasks,
};
