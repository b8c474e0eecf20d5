/* ThreadPoolExecutor, its scheduled kind, and Tomcat's copy of it. */
#include "base/hash.h"
#include "base/text.h"
#include "hotspot/references.h"
#include "locks/hotspot/java-owner.h"
#include "pools/executors/executor.h"
#include "pools/executors/schedule.h"
#include "pools/executors/work-queue.h"

#define DELAYED_QUEUE CONCURRENT "ScheduledThreadPoolExecutor$DelayedWorkQueue"
#define SCHEDULED_TASK CONCURRENT "ScheduledThreadPoolExecutor$ScheduledFutureTask"
#define TOMCAT_PACKAGE "org.apache.tomcat.util.threads."
/* `ctl` has the number of workers in these bits, and is negative until the pool is shut down. */
#define WORKER_COUNT ((1 << 29) - 1)

/* Subclasses often have fields with the same names, so the class is always given. */
static const char *base_class(struct vm *vm, uint64_t pool)
{
	return object_is(vm, pool, CONCURRENT "ThreadPoolExecutor") ? CONCURRENT "ThreadPoolExecutor"
	                                                            : TOMCAT_PACKAGE "ThreadPoolExecutor";
}

static uint64_t queue_of(struct vm *vm, uint64_t pool)
{
	return object_reference(vm, pool, base_class(vm, pool), "workQueue");
}

static uint64_t executor_of(struct vm *vm, uint64_t worker, uint64_t thread_object)
{
	return field_object(vm, worker, "thread") == thread_object ? field_object(vm, worker, "this$0") : 0;
}

/* A subclass of the pool may have put a wrapper of its own around the task. */
static uint64_t undecorated(struct vm *vm, uint64_t task)
{
	if (object_is(vm, task, SCHEDULED_TASK))
		return task;
	struct reference_fields fields = object_references(vm, task);
	FOREACH (field, fields) {
		uint64_t inner = heap_reference_at(vm, task + field->offset);
		if (object_is(vm, inner, SCHEDULED_TASK))
			return inner;
	}
	return 0;
}

static int64_t time_of(struct vm *vm, uint64_t task)
{
	uint64_t scheduled = undecorated(vm, task);
	return scheduled ? field_long(vm, scheduled, "time") : INT64_MAX;
}

static struct schedule schedule_of(struct vm *vm, uint64_t queue)
{
	return (struct schedule){field_object(vm, queue, "queue"), 0, (uint32_t)field_int(vm, queue, "size"),
	                         time_of};
}

static size_t count_due(struct wait_context *context, uint64_t queue)
{
	struct vm *vm = context->snapshot->vm;
	const struct target_clocks *clocks = context_clocks(context);
	struct schedule schedule = schedule_of(vm, queue);
	_cleanup_(vector_done) struct address_vector due = {0};
	if (clocks->known)
		schedule_list_due(vm, &schedule, clocks->monotonic_ns, &due);

	/* One that was cancelled stays in the queue, in another state than 0. */
	size_t count = 0;
	FOREACH (task, due)
		count += field_int(vm, undecorated(vm, *task), "state") == 0;
	return count;
}

/* The pool's own set also has the workers that nothing else tied to it. Returns their completed tasks. */
static uint64_t read_workers(struct wait_context *context, struct executor *executor, uint64_t set)
{
	struct vm *vm = context->snapshot->vm;
	_cleanup_(vector_done) struct container_entries members = {0};
	container_add_entries(vm, set, &members);

	uint64_t completed = 0;
	executor->workers.count = 0;
	FOREACH (member, members) {
		completed += field_long(vm, member->key, "completedTasks");
		uint64_t object = field_object(vm, member->key, "thread");
		struct worker worker = {thread_of_object(context, object), object};
		if (!worker.thread)
			continue;
		VECTOR_ADD(&executor->workers, worker);
		/* A Worker is a lock, which it holds while it runs a task. */
		if (field_int(vm, member->key, "state") == 1)
			executor_add_server(executor, &worker);
	}
	return completed;
}

static void read_submitters(struct wait_context *context, struct executor *executor, uint64_t queue)
{
	_cleanup_(vector_done) struct address_vector submitters = {0};
	work_queue_list_submitters(context->snapshot->vm, queue, &submitters);
	FOREACH (object, submitters) {
		const struct snapshot_thread *thread = thread_of_object(context, *object);
		if (thread)
			VECTOR_ADD(&executor->waiters, thread->model.tid);
	}
}

static const char *type_of(struct vm *vm, uint64_t pool)
{
	if (object_is(vm, pool, TOMCAT_PACKAGE "ThreadPoolExecutor"))
		return "Tomcat executor";
	return object_is(vm, pool, CONCURRENT "ScheduledThreadPoolExecutor") ? "ScheduledThreadPoolExecutor"
	                                                                     : "ThreadPoolExecutor";
}

static bool read_pool(struct wait_context *context, struct executor *executor)
{
	struct vm *vm = context->snapshot->vm;
	uint64_t object = executor->object, queue = queue_of(vm, object);
	const char *class = base_class(vm, object);
	if (!queue || !object_has_fields(vm, object,
	                                 STRINGS("ctl", "workers", "completedTaskCount", "corePoolSize",
	                                         "maximumPoolSize")))
		return false;

	/* A worker that ends adds its count to the pool's. */
	uint64_t completed = object_number(vm, object, class, "completedTaskCount", 8) +
	                     read_workers(context, executor, object_reference(vm, object, class, "workers"));
	struct work_queue work = object_is(vm, queue, DELAYED_QUEUE)
	                                 ? (struct work_queue){count_due(context, queue), true}
	                                 : work_queue_read(vm, queue, NULL);
	int32_t control = field_int(vm, object_reference(vm, object, class, "ctl"), "value");
	/* It grows beyond its core size only when the queue refuses a task. */
	size_t limit =
		object_number(vm, object, class, work.takes_all ? "corePoolSize" : "maximumPoolSize", 4);

	struct pool *pool = &executor->pool;
	pool->type = type_of(vm, object);
	pool->size = control & WORKER_COUNT;
	pool->limit = limit == INT32_MAX ? 0 : MAX(limit, pool->size);
	pool->busy = executor->servers.count;
	pool->queued = work.length;
	pool->mark = hash_number(hash_number(HASH_START, completed), pool->busy);
	pool->can_grow = control < 0 && pool->size < limit;
	pool->is_full = pool->busy == pool->size && (pool->queued || !pool->can_grow);
	if (pool->is_full)
		read_submitters(context, executor, queue);
	return true;
}

static void list_tasks(struct vm *vm, const struct executor *executor, struct task_lists *tasks)
{
	uint64_t queue = queue_of(vm, executor->object);
	if (object_is(vm, queue, DELAYED_QUEUE)) {
		struct schedule schedule = schedule_of(vm, queue);
		schedule_list_all(vm, &schedule, &tasks->scheduled);
	} else {
		work_queue_read(vm, queue, &tasks->ready);
	}
}

const struct executor_kind thread_pool_kind = {
	.tie = ".ThreadPoolExecutor$Worker",
	.method = ".ThreadPoolExecutor.runWorker",
	.executor_of = executor_of,
	.read = read_pool,
	.list_tasks = list_tasks,
};
