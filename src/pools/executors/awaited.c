#include "pools/executors/awaited.h"

#include "base/text.h"

/* ForkJoinTask.awaitDone is among this many frames that are innermost. */
#define AWAIT_DEPTH 12

/* By how the name of a class or a superclass ends. The first that fits counts. */
static const struct {
	const char *class;
	enum part part;
} parts[] = {
	{CONCURRENT "FutureTask", PART_FUTURE_TASK},
	{CONCURRENT "CompletableFuture", PART_COMPLETABLE_FUTURE},
	{CONCURRENT "CompletableFuture$Signaller", PART_SIGNALLER},
	{CONCURRENT "CompletableFuture$Completion", PART_STAGE},
	{CONCURRENT "CompletableFuture$AsyncSupply", PART_STAGE},
	{CONCURRENT "CompletableFuture$AsyncRun", PART_STAGE},
	{CONCURRENT "ForkJoinTask", PART_FORK_JOIN_TASK},
	{".util.concurrent.AbstractFuture", PART_PROMISE},
	{CONCURRENT "CountDownLatch", PART_LATCH},
	{CONCURRENT "CountDownLatch$Sync", PART_LATCH_STATE},
	{CONCURRENT "AbstractExecutorService", PART_INFRASTRUCTURE},
	{THREAD_CLASS, PART_INFRASTRUCTURE},
	{"java.lang.Class", PART_INFRASTRUCTURE},
	{"java.lang.ClassLoader", PART_INFRASTRUCTURE},
	{"java.lang.String", PART_INFRASTRUCTURE},
};

enum part part_of(struct wait_context *context, uint64_t object)
{
	struct vm *vm = context->snapshot->vm;
	uint64_t klass = object_class(vm, object);
	enum part *part;
	if (!RECALL(context, "parts of classes", klass, part))
		for (size_t i = 0; i < ELEMENTS(parts) && *part == PART_OTHER; i++)
			if (class_ancestor_ending(vm, klass, parts[i].class))
				*part = parts[i].part;
	return *part;
}

static bool awaits_fork_join_task(const struct snapshot_thread *thread)
{
	for (size_t i = 0; i < MIN(thread->model.frames.count, AWAIT_DEPTH); i++)
		if (streq(thread->model.frames.items[i]->function, CONCURRENT "ForkJoinTask.awaitDone"))
			return true;
	return false;
}

/* It is read again, since the wait may have been decoded before a collection. */
static uint64_t blocked_on(struct wait_context *context, const struct snapshot_thread *thread)
{
	struct vm *vm = context->snapshot->vm;
	if (thread->wait.kind == WAIT_OBJECT_WAIT)
		return thread->java.waiting_monitor ? monitor_object(vm, thread->java.waiting_monitor)
		                                    : thread->wait.address;
	return thread_object_blocker(vm, snapshot_thread_object(context->snapshot, thread));
}

/* Its key in `by_object`, or 0 if the thread waits for no future or latch, or for one whose runner is known.
 */
static uint64_t awaited_by(struct wait_context *context, const struct snapshot_thread *thread)
{
	const struct wait *wait = &thread->wait;
	if (!thread->waits || (wait->kind != WAIT_PARK && wait->kind != WAIT_OBJECT_WAIT) ||
	    (wait->owner_state != OWNER_UNKNOWN && !wait->pool) ||
	    starts_with(wait->object, CONCURRENT "locks."))
		return 0;
	if (!wait->object)
		return awaits_fork_join_task(thread) ? snapshot_thread_object(context->snapshot, thread) : 0;

	uint64_t object = blocked_on(context, thread);
	enum part part = part_of(context, object);
	return part == PART_OTHER || part == PART_INFRASTRUCTURE ? 0 : object;
}

void awaited_objects_find(struct wait_context *context, struct awaited_objects *objects)
{
	FOREACH (thread, context->snapshot->threads) {
		uint64_t object = awaited_by(context, *thread);
		if (!object)
			continue;
		struct awaited *awaited;
		objects->count += !MAP_RECALL(&objects->by_object, object, awaited);
		VECTOR_ADD(&objects->threads, (struct awaiting_thread){*thread, awaited});
	}
}

void awaited_objects_done(struct awaited_objects *objects)
{
	map_done(&objects->by_object);
	free(objects->threads.items);
}
