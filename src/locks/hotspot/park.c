/* Parked and sleeping Java threads, and the java.util.concurrent objects that they park on. */
#include "base/text.h"
#include "locks/decoders.h"
#include "locks/describe.h"
#include "locks/hotspot/java-owner.h"
#include "locks/hotspot/readers.h"
#include "locks/hotspot/virtual-owners.h"

#define FUTURE_TASK "java.util.concurrent.FutureTask"

/* A waiter that was signalled still shows the condition, although it now needs the lock. */
static uint64_t lock_to_retake(struct wait_context *context, uint64_t blocker, uint64_t thread_object)
{
	struct vm *vm = context->snapshot->vm;
	if (!ends_with(object_class_name(vm, blocker), "Synchronizer$ConditionObject"))
		return 0;
	uint64_t lock = object_reference(vm, blocker, NULL, "this$0");
	return queue_find(context, lock, thread_object) ? lock : 0;
}

/* Readers hold up a writer. They hold up another reader only for as long as a writer stays ahead of it. */
static void wait_behind_readers(struct wait_context *context, struct wait *wait, uint64_t lock,
                                uint64_t thread_object)
{
	const struct queue_place *place = queue_find(context, lock, thread_object);
	if (!place || (place->shared && place->writer_ahead == WRITER_NONE))
		return;
	wait->timed |= place->shared && place->writer_ahead == WRITER_TIMED;
	wait_set_readers(context, wait, lock);
}

/* The runner stays recorded while it wakes the waiters and calls done(), which may block. */
static uint64_t unfinished_task_runner(struct vm *vm, uint64_t task)
{
	const uint32_t state_new = 0;
	uint64_t runner = object_reference(vm, task, FUTURE_TASK, "runner");
	return object_number(vm, task, FUTURE_TASK, "state", 4) == state_new ? runner : 0;
}

/* The thread's status was read earlier. If that has changed, the blocker belongs to a later wait. */
static uint64_t park_blocker(const struct snapshot *snapshot, const struct snapshot_thread *thread,
                             uint64_t self)
{
	struct vm *vm = snapshot->vm;
	if (thread->unmounted) {
		const struct unmounted *taken = &thread->virtual->state;
		struct unmounted now;
		if (self == taken->object)
			return taken->blocker;
		bool has_only_moved = unmounted_read(vm, &snapshot->virtual.class, self, &now) &&
		                      now.status == taken->status;
		return has_only_moved ? now.blocker : 0;
	}
	uint64_t blocker = thread_object_blocker(vm, self);
	return thread_object_status(vm, thread_object_carrier(vm, self)) == thread->java.status ? blocker : 0;
}

static const char *describe_count(struct vm *vm, uint64_t blocker)
{
	int count = (int)object_number(vm, blocker, QUEUED_SYNC, "state", 4);
	if (object_is(vm, blocker, LATCH_CLASS "$Sync"))
		return arena_printf(&vm->report->arena, "count %d", count);
	if (object_is(vm, blocker, "java.util.concurrent.Semaphore$Sync"))
		return arena_printf(&vm->report->arena, "%d permit%s", count, count == 1 ? "" : "s");
	return NULL;
}

/* NULL unless the blocker is a latch or a semaphore. */
static const char *count_of(struct wait_context *context, uint64_t blocker)
{
	const char **text;
	if (!RECALL(context, "counts", blocker, text))
		*text = describe_count(context->snapshot->vm, blocker);
	return *text;
}

/* A virtual thread that is served may end before the next look, and leave no sign of that but a new first
 * waiter. So with each of those, the lock counts as another one. */
static void note_turn(struct wait_context *context, struct snapshot_thread *thread)
{
	pid_t first = queue_first_unmounted(context, thread->wait.address);
	thread->lock_identity = wait_mounted_owner_mark(context, &thread->wait) ^ (uint32_t)first;
	if (thread->unmounted)
		thread->virtual->is_first_in_queue = first == thread->model.tid;
}

static void wait_to_join(struct wait_context *context, struct wait *wait, uint64_t joined)
{
	*wait = (struct wait){
		.kind = WAIT_JOIN, .object = VIRTUAL_THREAD_CLASS, .address = joined, .timed = wait->timed};
	wait_set_java_owner(context, wait, joined);
	/* A thread that has ended is about to wake its joiner. */
	if (wait->owner_state == OWNER_ENDED)
		wait_set_owner(wait, NULL);
}

static void find_owner(struct wait_context *context, struct wait *wait, uint64_t self)
{
	struct vm *vm = context->snapshot->vm;
	uint64_t blocker = wait->address;
	uint64_t holder = object_reference(vm, blocker, LOCKS_PACKAGE "AbstractOwnableSynchronizer",
	                                   "exclusiveOwnerThread");
	if (holder ||
	    starts_with_any(wait->object, STRINGS(LOCKS_PACKAGE "Reentrant", LOCKS_PACKAGE "StampedLock")))
		wait->kind = WAIT_JAVA_LOCK;
	/* Only the JDK's own locks are known to refuse a release by another thread. */
	wait->anyone_may_release = holder && !starts_with(wait->object, "java.util.concurrent.");

	uint64_t joined = virtual_thread_joined(context, self, blocker);
	if (holder)
		wait_set_java_owner(context, wait, holder);
	else if (joined)
		wait_to_join(context, wait, joined);
	else if (object_is(vm, blocker, READ_WRITE_SYNC))
		wait_behind_readers(context, wait, blocker, self);
	else
		wait_set_java_owner(context, wait, unfinished_task_runner(vm, blocker));
}

bool decode_park(struct wait_context *context, struct snapshot_thread *thread)
{
	struct snapshot *snapshot = context->snapshot;
	if (thread->unmounted)
		thread->virtual->is_first_in_queue = false;
	if (!(thread->java.status & JAVA_PARKED))
		return false;

	uint64_t self = snapshot_thread_object(snapshot, thread);
	uint64_t blocker = park_blocker(snapshot, thread, self);
	struct wait *wait = &thread->wait;
	*wait = (struct wait){.kind = WAIT_PARK, .timed = thread->java.status & JAVA_TIMED};
	if (!blocker)
		return true;

	uint64_t retaken = lock_to_retake(context, blocker, self);
	wait->address = retaken ?: blocker;
	wait->object = object_describe(snapshot->vm, wait->address);
	wait->detail = count_of(context, wait->address);
	wait->timed &= !retaken;
	find_owner(context, wait, self);
	if (wait->kind == WAIT_JAVA_LOCK)
		note_turn(context, thread);
	return true;
}

bool decode_sleep(struct wait_context *context, struct snapshot_thread *thread)
{
	thread->wait = (struct wait){.kind = WAIT_SLEEP, .timed = true};
	return thread->java.status & JAVA_SLEEPING;
}
