/* Parked and sleeping Java threads, and the java.util.concurrent objects that they park on. */
#include "base/text.h"
#include "locks/decoders.h"
#include "locks/hotspot/java-owner.h"
#include "locks/hotspot/readers.h"

#define FUTURE_TASK "java.util.concurrent.FutureTask"

/* A waiter that was signalled still shows the condition, although it now needs the lock. */
static uint64_t lock_to_retake(struct wait_context *context, uint64_t blocker, uint64_t thread_object)
{
	struct vm *vm = context->snapshot->vm;
	if (!ends_with(class_name(vm, object_class(vm, blocker)), "Synchronizer$ConditionObject"))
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
static uint64_t park_blocker(struct vm *vm, uint64_t thread_object, uint32_t status)
{
	uint64_t blocker = object_reference(vm, thread_object, THREAD_CLASS, "parkBlocker");
	return thread_object_status(vm, thread_object_carrier(vm, thread_object)) == status ? blocker : 0;
}

bool decode_park(struct wait_context *context, struct snapshot_thread *thread)
{
	struct vm *vm = context->snapshot->vm;
	if (!(thread->java.status & JAVA_PARKED))
		return false;

	uint64_t self = java_thread_object(vm, &thread->java);
	uint64_t blocker = park_blocker(vm, self, thread->java.status);
	uint64_t retaken = lock_to_retake(context, blocker, self);
	blocker = retaken ?: blocker;
	struct wait *wait = &thread->wait;
	*wait = (struct wait){.kind = WAIT_PARK,
	                      .object = object_describe(vm, blocker),
	                      .address = blocker,
	                      .timed = !retaken && thread->java.status & JAVA_TIMED};

	uint64_t holder = object_reference(vm, blocker, LOCKS_PACKAGE "AbstractOwnableSynchronizer",
	                                   "exclusiveOwnerThread");
	if (holder ||
	    starts_with_any(wait->object, STRINGS(LOCKS_PACKAGE "Reentrant", LOCKS_PACKAGE "StampedLock")))
		wait->kind = WAIT_JAVA_LOCK;
	/* Only the JDK's own locks are known to refuse a release by another thread. */
	wait->anyone_may_release = holder && !starts_with(wait->object, "java.util.concurrent.");
	if (holder)
		wait_set_java_owner(context, wait, holder);
	else if (object_is(vm, blocker, READ_WRITE_SYNC))
		wait_behind_readers(context, wait, blocker, self);
	else
		wait_set_java_owner(context, wait, unfinished_task_runner(vm, blocker));
	return true;
}

bool decode_sleep(struct wait_context *context, struct snapshot_thread *thread)
{
	thread->wait = (struct wait){.kind = WAIT_SLEEP, .timed = true};
	return thread->java.status & JAVA_SLEEPING;
}
