#include "pools/executors/task-waits.h"

#include "base/text.h"
#include "pools/executors/futures.h"
#include "stack/objects.h"

/* Of each list of tasks, so many are searched for what they have captured. */
#define CAPTORS_MAX 4096
/* How many fields may lie between a task and a future that it ends. One that is scheduled is often a timeout.
 */
#define READY_REACH 2
#define SCHEDULED_REACH 4
#define UNMOUNTED_RUNNERS_MAX 4096

struct queued_tasks {
	struct executor *executor;
	struct task_lists tasks;
};
VECTOR_TYPE(queue_vector, struct queued_tasks);

static void queues_done(struct queue_vector *queues)
{
	FOREACH (queue, *queues) {
		free(queue->tasks.ready.items);
		free(queue->tasks.scheduled.items);
	}
	free(queues->items);
}

static void walk_queued(struct future_walk *walk, struct executor *executor,
                        const struct address_vector *tasks)
{
	for (size_t i = 0; i < tasks->count && walk->found < walk->awaited->count; i++)
		walk_to_dependents(walk, tasks->items[i], (struct task_place){executor});
}

static void walk_captors(struct future_walk *walk, struct executor *executor,
                         const struct address_vector *tasks, unsigned reach)
{
	for (size_t i = 0; i < MIN(tasks->count, CAPTORS_MAX); i++)
		walk_to_captured(walk, tasks->items[i], executor, reach);
}

/* The part played by the future that such a method is about to complete, or PART_OTHER. A running task has
 * let go of its future, so only the method's variables have it. */
static enum part completed_by(const char *function)
{
	const char *stage = starts_with(function, CONCURRENT "CompletableFuture$");
	if (starts_with_any(stage, STRINGS("Async", "Uni", "Bi")) &&
	    (ends_with(stage, ".run") || ends_with(stage, ".tryFire")))
		return PART_COMPLETABLE_FUTURE;
	if (streq(function, CONCURRENT "ForkJoinTask.doExec"))
		return PART_FORK_JOIN_TASK;
	if (ends_with(function, ".util.concurrent.PromiseTask.run") ||
	    ends_with(function, ".TrustedListenableFutureTask.run"))
		return PART_PROMISE;
	return PART_OTHER;
}

static void walk_running(struct future_walk *walk, const struct snapshot_thread *thread)
{
	for (struct java_call call = {0}; java_call_next(thread, &call);) {
		enum part part = completed_by(call.model->function);
		if (part == PART_OTHER)
			continue;
		_cleanup_(vector_done) struct address_vector objects = {0};
		java_call_objects(walk->context->snapshot->vm, &call, &objects);
		FOREACH (object, objects) {
			if (part_of(walk->context, *object) != part)
				continue;
			walk_to_dependents(walk, *object, (struct task_place){.runner = thread->model.tid});
			/* The first is `this`, or the stage's own future after its completed source. */
			if (part != PART_COMPLETABLE_FUTURE)
				break;
		}
	}
}

static void walk_all_running(struct future_walk *walk)
{
	size_t unmounted = 0;
	FOREACH (thread, walk->context->snapshot->threads) {
		if (walk->found == walk->awaited->count)
			return;
		if (!(*thread)->unmounted || unmounted++ < UNMOUNTED_RUNNERS_MAX)
			walk_running(walk, *thread);
	}
}

/* A thread that gives up on a task is likely to cancel it. */
static void note_timed_waiters(struct future_walk *walk)
{
	FOREACH (thread, walk->context->snapshot->threads) {
		const struct wait *wait = &(*thread)->wait;
		if ((*thread)->waits && wait->kind == WAIT_PARK && wait->timed && wait->owner && !wait->pool)
			tid_set_add(&walk->interruptible, wait->owner);
	}
	FOREACH (waiter, walk->awaited->threads)
		waiter->awaited->has_way_out |= waiter->thread->wait.timed;
}

/* Tasks of one class that share a latch or a future are more likely all to wait for it than to end the wait.
 */
static bool runs_code_of(const struct snapshot_thread *thread, const char *class)
{
	FOREACH (frame, thread->model.frames) {
		const char *rest = class ? starts_with((*frame)->function, class) : NULL;
		if (rest && *rest == '.')
			return true;
	}
	return false;
}

static void add_wait(const struct future_walk *walk, const struct awaiting_thread *waiter,
                     struct task_wait_vector *waits)
{
	const struct awaited *awaited = waiter->awaited;
	bool is_certain = task_place_is_set(awaited->needs);
	struct task_place place = is_certain ? awaited->needs : awaited->captured_by;
	if (!task_place_is_set(place) || (!is_certain && runs_code_of(waiter->thread, awaited->captor)))
		return;
	pid_t tid = waiter->thread->model.tid;
	bool has_way_out = !is_certain || awaited->has_way_out || walk->cut_short ||
	                   tid_set_has(&walk->interruptible, tid);
	VECTOR_ADD(waits, (struct task_wait){tid, place.queued_in ? place.queued_in->pool.key : 0,
	                                     place.runner, has_way_out});
	/* Without the target's clock no scheduled task counts as due, but one that is awaited is wanted. */
	if (place.queued_in && !context_clocks(walk->context)->known)
		place.queued_in->pool.queued = MAX(place.queued_in->pool.queued, 1);
}

void task_waits_read(struct wait_context *context, const struct executor_vector *executors,
                     struct task_wait_vector *waits)
{
	_cleanup_(awaited_objects_done) struct awaited_objects awaited = {0};
	awaited_objects_find(context, &awaited);
	if (!awaited.count)
		return;

	_cleanup_(future_walk_done) struct future_walk walk = {context, &awaited};
	_cleanup_(queues_done) struct queue_vector queues = {0};
	FOREACH (executor, *executors) {
		struct queued_tasks *queue = VECTOR_ADD(&queues, (struct queued_tasks){*executor});
		(*executor)->kind->list_tasks(context->snapshot->vm, *executor, &queue->tasks);
		walk_queued(&walk, *executor, &queue->tasks.ready);
		walk_queued(&walk, *executor, &queue->tasks.scheduled);
	}
	walk_all_running(&walk);

	FOREACH (queue, queues) {
		if (!walk.found && !queue->executor->pool.is_full)
			continue;
		walk_captors(&walk, queue->executor, &queue->tasks.ready, walk.found ? READY_REACH : 1);
		if (!walk.found)
			continue;
		walk_captors(&walk, queue->executor, &queue->tasks.scheduled, SCHEDULED_REACH);
		walk.cut_short |= queue->tasks.lacks_some || queue->tasks.scheduled.count > CAPTORS_MAX;
	}
	note_timed_waiters(&walk);
	FOREACH (waiter, awaited.threads)
		add_wait(&walk, waiter, waits);
}
