/* Parked and sleeping Java threads, and the java.util.concurrent objects that they park on. */
#include "base/text.h"
#include "locks/decoders.h"

#define LOCKS "java.util.concurrent.locks."
#define QUEUE_LENGTH_MAX 100000

static uint64_t exclusive_owner(struct vm *vm, uint64_t synchronizer)
{
	return object_reference(vm, synchronizer, LOCKS "AbstractOwnableSynchronizer",
	                        "exclusiveOwnerThread");
}

/* Whether the thread is in the queue of those who want the lock, in either family of synchronizers. */
static bool is_queued(struct vm *vm, uint64_t synchronizer, uint64_t thread_object)
{
	static const char *const families[][2] = {
		{LOCKS "AbstractQueuedSynchronizer", LOCKS "AbstractQueuedSynchronizer$Node"},
		{LOCKS "AbstractQueuedLongSynchronizer", LOCKS "AbstractQueuedLongSynchronizer$Node"},
	};
	const char *const *family = families[object_is(vm, synchronizer, families[1][0])];
	uint64_t node = object_reference(vm, synchronizer, family[0], "tail");
	for (int i = 0; node && i < QUEUE_LENGTH_MAX;
	     i++, node = object_reference(vm, node, family[1], "prev"))
		if ((object_reference(vm, node, family[1], "waiter")
		             ?: object_reference(vm, node, family[1], "thread")) == thread_object)
			return true;
	return false;
}

/* A waiter that was signalled still shows the condition, although it now needs the lock. */
static uint64_t lock_to_retake(struct vm *vm, uint64_t blocker, uint64_t thread_object)
{
	if (!ends_with(class_name(vm, object_class(vm, blocker)), "Synchronizer$ConditionObject"))
		return 0;
	uint64_t lock = object_reference(vm, blocker, NULL, "this$0");
	return is_queued(vm, lock, thread_object) ? lock : 0;
}

bool decode_park(struct wait_context *context, struct snapshot_thread *thread)
{
	struct vm *vm = context->snapshot->vm;
	if (!(thread->java.status & JAVA_PARKED))
		return false;

	uint64_t self = java_thread_object(vm, &thread->java);
	uint64_t blocker = object_reference(vm, self, THREAD_CLASS, "parkBlocker");
	uint64_t retaken = lock_to_retake(vm, blocker, self);
	blocker = retaken ?: blocker;
	struct wait *wait = &thread->wait;
	*wait = (struct wait){.kind = WAIT_PARK,
	                      .object = object_describe(vm, blocker),
	                      .address = blocker,
	                      .timed = !retaken && thread->java.status & JAVA_TIMED};

	/* Of the readers of a read-write lock, only the first is recorded. */
	uint64_t holder =
		exclusive_owner(vm, blocker)
			?: object_reference(vm, blocker, LOCKS "ReentrantReadWriteLock$Sync", "firstReader");
	if (holder || starts_with_any(wait->object, STRINGS(LOCKS "Reentrant", LOCKS "StampedLock"))) {
		wait->kind = WAIT_JAVA_LOCK;
		wait_set_java_owner(context, wait, holder);
	} else {
		wait_set_java_owner(
			context, wait,
			object_reference(vm, blocker, "java.util.concurrent.FutureTask", "runner"));
	}
	return true;
}

bool decode_sleep(struct wait_context *context, struct snapshot_thread *thread)
{
	thread->wait = (struct wait){.kind = WAIT_SLEEP, .timed = true};
	return thread->java.status & JAVA_SLEEPING;
}
