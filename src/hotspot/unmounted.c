#include "hotspot/unmounted.h"

#include "base/hash.h"
#include "hotspot/statics.h"
#include "hotspot/zgc.h"

/* Enough for the frames from the call that blocks to the yield. */
#define MARKED_WORDS 256
/* Fixed: an ObjectWaiter has two links, a thread and a virtual thread before its monitor. */
#define WAITER_MONITOR_OFFSET 32

static int32_t state_number(struct vm *vm, uint64_t klass, const char *name)
{
	uint64_t field = class_static_field(vm, klass, name);
	return field ? memory_i32(vm->recent, field) : -1;
}

bool virtual_thread_class_read(struct vm *vm, uint64_t any_thread, struct virtual_thread_class *ret)
{
	uint64_t thread = class_ancestor(vm, object_class(vm, any_thread), THREAD_CLASS);
	uint64_t klass = class_subclass(vm, class_subclass(vm, thread, "java.lang.BaseVirtualThread"),
	                                VIRTUAL_THREAD_CLASS);
	if (!class_static_reference(vm, klass, "DEFAULT_SCHEDULER"))
		return false;
	*ret = (struct virtual_thread_class){
		.klass = klass,
		.parked = state_number(vm, klass, "PARKED"),
		.timed_parked = state_number(vm, klass, "TIMED_PARKED"),
		.blocked = state_number(vm, klass, "BLOCKED"),
		.waiting = state_number(vm, klass, "WAIT"),
		.timed_waiting = state_number(vm, klass, "TIMED_WAIT"),
		.terminated = state_number(vm, klass, "TERMINATED"),
		.suspended = state_number(vm, klass, "SUSPENDED"),
	};
	return true;
}

static bool has_permit(struct vm *vm, uint64_t object, const char *permit)
{
	return object_number(vm, object, VIRTUAL_THREAD_CLASS, permit, 1);
}

static uint32_t status_of(struct vm *vm, const struct virtual_thread_class *class, uint64_t object,
                          int32_t state)
{
	if (state == class->parked || state == class->timed_parked) {
		/* The first updates of JDK 21 have one state for both, so any park may have a timeout. */
		bool timed = state == class->timed_parked || class->timed_parked < 0;
		return has_permit(vm, object, "parkPermit") ? JAVA_RUNNABLE
		                                            : JAVA_PARKED | (timed ? JAVA_TIMED : 0);
	}
	if (state == class->blocked)
		return has_permit(vm, object, "blockPermit") || has_permit(vm, object, "onWaitingList")
		               ? JAVA_RUNNABLE
		               : JAVA_BLOCKED;
	if (state == class->waiting || state == class->timed_waiting)
		return JAVA_IN_OBJECT_WAIT | (state == class->timed_waiting ? JAVA_TIMED : 0);
	return JAVA_RUNNABLE;
}

bool unmounted_read(struct vm *vm, const struct virtual_thread_class *class, uint64_t object,
                    struct unmounted *ret)
{
	if (object_class(vm, object) != class->klass ||
	    object_reference(vm, object, VIRTUAL_THREAD_CLASS, "carrierThread"))
		return false;
	int32_t state = (int32_t)object_number(vm, object, VIRTUAL_THREAD_CLASS, "state", 4);
	if (state < 0 || state == class->terminated)
		return false;

	int32_t suspended = class->suspended > 0 ? state & class->suspended : 0;
	*ret = (struct unmounted){
		.object = object,
		.status = status_of(vm, class, object, state & ~suspended),
		.suspended = suspended,
		.chunk = chunk_of_unmounted(vm, object),
	};
	if (ret->status & (JAVA_PARKED | JAVA_RUNNABLE))
		ret->blocker = thread_object_blocker(vm, object);
	if (ret->status & (JAVA_BLOCKED | JAVA_IN_OBJECT_WAIT)) {
		uint64_t waiter = object_number(vm, object, VIRTUAL_THREAD_CLASS, "objectWaiter", 8);
		ret->monitor = waiter ? memory_u64(vm->recent, waiter + WAITER_MONITOR_OFFSET) : 0;
	}
	return true;
}

static uint64_t hash_words(struct vm *vm, uint64_t hash, const uint64_t *words, size_t count)
{
	for (size_t i = 0; i < count; i++)
		hash = hash_number(hash, vm->zgc ? zgc_without_colour(vm, words[i]) : words[i]);
	return hash;
}

uint64_t unmounted_mark(struct vm *vm, const struct unmounted *thread, uint64_t request)
{
	const struct stack_chunk *chunk = &thread->chunk;
	uint64_t words[MARKED_WORDS];
	/* The innermost frame's frame pointer and return address lie just below it. */
	uint64_t start = chunk->sp - 16;
	size_t count = chunk->end > chunk->sp ? MIN((chunk->end - start) / 8, MARKED_WORDS) : 0;
	if (!count || memory_read(vm->recent, start, words, 8 * count) < 0)
		return 0;
	uint64_t timer = object_reference(vm, thread->object, VIRTUAL_THREAD_CLASS, "timeoutTask");
	const uint64_t state[] = {thread->status, thread->blocker, thread->monitor,
	                          chunk->sp,      timer,           request};
	return hash_words(vm, hash_words(vm, HASH_START, state, ELEMENTS(state)), words, count);
}

bool unmounted_has_default_scheduler(struct vm *vm, const struct virtual_thread_class *class, uint64_t object)
{
	return object_reference(vm, object, VIRTUAL_THREAD_CLASS, "scheduler") ==
	       class_static_reference(vm, class->klass, "DEFAULT_SCHEDULER");
}

void unmounted_locked_objects(struct vm *vm, uint64_t object, struct address_vector *locked)
{
	struct stack_chunk chunk = chunk_of_unmounted(vm, object);
	chunk_locked_objects(vm, &chunk, locked);
}
