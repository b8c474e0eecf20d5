/* Netty's event loops, each a pool of one. Many programs carry Netty under a package of their own. */
#include "base/hash.h"
#include "base/text.h"
#include "hotspot/statics.h"
#include "model/idioms.h"
#include "pools/executors/executor.h"
#include "pools/executors/schedule.h"
#include "pools/executors/work-queue.h"

#define LOOP_CLASS ".util.concurrent.SingleThreadEventExecutor"

static const char *loop_class(struct vm *vm, uint64_t loop)
{
	return class_name(vm, class_ancestor_ending(vm, object_class(vm, loop), LOOP_CLASS));
}

static uint64_t executor_of(struct vm *vm, uint64_t loop, uint64_t thread_object)
{
	return object_reference(vm, loop, loop_class(vm, loop), "thread") == thread_object ? loop : 0;
}

static uint64_t queue_of(struct vm *vm, uint64_t loop)
{
	return object_reference(vm, loop, loop_class(vm, loop), "taskQueue");
}

static int64_t time_of(struct vm *vm, uint64_t task)
{
	return object_any_field(vm, task, "deadlineNanos") ? field_long(vm, task, "deadlineNanos")
	                                                   : INT64_MAX;
}

static struct schedule schedule_of(struct vm *vm, uint64_t loop)
{
	uint64_t queue = field_object(vm, loop, "scheduledTaskQueue");
	return (struct schedule){field_object(vm, queue, "queue"), 0, (uint32_t)field_int(vm, queue, "size"),
	                         time_of};
}

/* Netty 4.2's clock. Nothing refers to it, so it takes a search of the loaded classes. */
static uint64_t find_ticker(struct wait_context *context, uint64_t scheduler)
{
	struct vm *vm = context->snapshot->vm;
	const char *sibling = class_name(vm, scheduler);
	uint64_t *ticker;
	if (!RECALL(context, "Netty's tickers", scheduler, ticker) && sibling) {
		int package = (int)(strrchr(sibling, '.') - sibling);
		*ticker =
			class_subclass(vm, class_ancestor(vm, scheduler, "java.lang.Object"),
		                       arena_printf(&context->arena, "%.*s.SystemTicker", package, sibling));
	}
	return *ticker;
}

/* Deadlines count from a time that each version keeps in another class. Returns its address, or 0. */
static uint64_t find_start_time(struct wait_context *context, const struct executor *executor, uint64_t task)
{
	struct vm *vm = context->snapshot->vm;
	uint64_t scheduler = class_ancestor_ending(vm, object_class(vm, executor->object),
	                                           ".AbstractScheduledEventExecutor");
	uint64_t start = class_static_field(vm, object_class(vm, task), "START_TIME")
	                         ?: class_static_field(vm, scheduler, "START_TIME");
	/* Only a loop that is blocked is worth the search. */
	if (start || !executor->workers.items[0].thread->waits)
		return start;
	return class_static_field(vm, find_ticker(context, scheduler), "START_TIME");
}

static size_t count_due(struct wait_context *context, const struct executor *executor)
{
	struct vm *vm = context->snapshot->vm;
	struct schedule schedule = schedule_of(vm, executor->object);
	if (!schedule.array || !schedule.count || !context_clocks(context)->known)
		return 0;
	uint64_t start = find_start_time(context, executor, array_reference(vm, schedule.array, 0));
	if (!start)
		return 0;
	_cleanup_(vector_done) struct address_vector due = {0};
	schedule_list_due(vm, &schedule,
	                  (int64_t)(context_clocks(context)->monotonic_ns - memory_u64(vm->recent, start)),
	                  &due);
	return due.count;
}

/* A loop without channels notes the time after each task. The others do so only now and then. */
static uint64_t progress_of(struct vm *vm, uint64_t loop, const struct work_queue *tasks)
{
	uint64_t mark = object_number(vm, loop, loop_class(vm, loop), "lastExecutionTime", 8);
	const char *name = object_class_name(vm, loop);
	if (ends_with(name, ".channel.DefaultEventLoop") ||
	    ends_with(name, ".concurrent.DefaultEventExecutor"))
		return mark;
	return hash_number(hash_number(HASH_START, mark), tasks->head_mark);
}

/* Most of a loop's work waits in its sockets, and not in its queue. */
static size_t count_unread_channels(struct wait_context *context, uint64_t loop)
{
	struct vm *vm = context->snapshot->vm;
	uint64_t poller = field_object(vm, loop, "ioHandler") ?: loop;
	for (const char *const *path =
	             STRINGS("epollFd.fd", "unwrappedSelector.epfd", "unwrappedSelector.pollWrapper.epfd");
	     *path; path++) {
		int64_t fd;
		if (object_follow_number(vm, poller, *path, 4, &fd))
			return kernel_unread_sockets(context->snapshot->target, &context->kernel, (int)fd);
	}
	return 0;
}

static bool read_loop(struct wait_context *context, struct executor *executor)
{
	struct vm *vm = context->snapshot->vm;
	uint64_t loop = executor->object;
	if (!object_has_fields(vm, loop, STRINGS("taskQueue", "lastExecutionTime")))
		return false;

	const struct worker *worker = &executor->workers.items[0];
	bool is_idle = thread_find_frame(&worker->thread->model, IDIOM_AWAITS_TASK);
	struct work_queue tasks = work_queue_read(vm, queue_of(vm, loop), NULL);
	struct pool *pool = &executor->pool;
	pool->type = "Netty event loop";
	pool->size = pool->limit = 1;
	pool->queued = tasks.length + (is_idle ? 0 : count_due(context, executor));
	pool->mark = progress_of(vm, loop, &tasks);
	pool->is_full = worker_was_seen(worker) ? !is_idle : pool->queued > 0;
	pool->busy = pool->is_full;
	if (pool->is_full && !pool->queued && worker->thread->waits)
		pool->unread_channels = count_unread_channels(context, loop);
	if (pool->is_full)
		executor_add_server(executor, worker);
	return true;
}

static void list_tasks(struct vm *vm, const struct executor *executor, struct task_lists *tasks)
{
	struct schedule schedule = schedule_of(vm, executor->object);
	schedule_list_all(vm, &schedule, &tasks->scheduled);
	work_queue_read(vm, queue_of(vm, executor->object), &tasks->ready);
}

const struct executor_kind netty_kind = {
	.tie = LOOP_CLASS,
	.method = LOOP_CLASS "$",
	.executor_of = executor_of,
	.read = read_loop,
	.list_tasks = list_tasks,
};
