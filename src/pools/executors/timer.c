/* java.util.Timer, a scheduled pool of one. */
#include "base/hash.h"
#include "base/text.h"
#include "pools/executors/executor.h"
#include "pools/executors/schedule.h"
#include "stack/objects.h"

#define TIMER_THREAD "java.util.TimerThread"
#define TIMER_TASK "java.util.TimerTask"
#define STATE_SCHEDULED 1

static uint64_t executor_of(struct vm *vm, uint64_t tie, uint64_t thread_object)
{
	return tie == thread_object ? object_reference(vm, tie, TIMER_THREAD, "queue") : 0;
}

static int64_t time_of(struct vm *vm, uint64_t task)
{
	return (int64_t)object_number(vm, task, TIMER_TASK, "nextExecutionTime", 8);
}

static struct schedule schedule_of(struct vm *vm, uint64_t queue)
{
	return (struct schedule){field_object(vm, queue, "queue"), 1, (uint32_t)field_int(vm, queue, "size"),
	                         time_of};
}

static bool is_idle(struct wait_context *context, const struct executor *executor)
{
	uint64_t monitor = worker_state(context, &executor->workers.items[0]).waiting_monitor;
	return monitor && monitor_object(context->snapshot->vm, monitor) == executor->object;
}

/* A periodic task is back in the queue before it runs, and does not wait for itself. */
static size_t count_waiting(struct vm *vm, const struct worker *worker, const struct address_vector *due)
{
	uint64_t running =
		stack_find_object(vm, worker->thread, STRINGS(TIMER_THREAD ".mainLoop"), TIMER_TASK);
	size_t count = 0;
	bool one_may_be_running = false;
	FOREACH (task, *due) {
		if (*task == running || object_number(vm, *task, TIMER_TASK, "state", 4) != STATE_SCHEDULED)
			continue;
		count++;
		one_may_be_running |= !running && object_number(vm, *task, TIMER_TASK, "period", 8);
	}
	return count - one_may_be_running;
}

/* It counts nothing. Taking a task changes the earliest time, or how many tasks share it. */
static uint64_t progress_of(struct vm *vm, const struct address_vector *due)
{
	int64_t earliest = due->count ? time_of(vm, due->items[0]) : 0;
	size_t count = 0;
	FOREACH (task, *due)
		count += time_of(vm, *task) == earliest;
	return hash_number(hash_number(HASH_START, earliest), count);
}

static bool read_timer(struct wait_context *context, struct executor *executor)
{
	struct vm *vm = context->snapshot->vm;
	struct pool *pool = &executor->pool;
	pool->type = "Timer";
	pool->size = pool->limit = 1;
	if (is_idle(context, executor))
		return true;

	struct schedule schedule = schedule_of(vm, executor->object);
	_cleanup_(vector_done) struct address_vector due = {0};
	if (context_clocks(context)->known)
		schedule_list_due(vm, &schedule, context_clocks(context)->realtime_ms, &due);
	pool->busy = 1;
	pool->is_full = true;
	pool->queued = count_waiting(vm, &executor->workers.items[0], &due);
	pool->mark = progress_of(vm, &due);
	executor_add_server(executor, &executor->workers.items[0]);
	return true;
}

static void list_tasks(struct vm *vm, const struct executor *executor, struct task_lists *tasks)
{
	struct schedule schedule = schedule_of(vm, executor->object);
	schedule_list_all(vm, &schedule, &tasks->scheduled);
}

const struct executor_kind timer_kind = {
	.tie = TIMER_THREAD,
	.executor_of = executor_of,
	.read = read_timer,
	.list_tasks = list_tasks,
};
