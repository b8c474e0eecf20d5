/* Java monitors: entering one, waiting on one, and Thread.join, which is built on that. */
#include <inttypes.h>

#include "base/text.h"
#include "locks/decoders.h"
#include "stack/query.h"
#include "stack/walk.h"

#define LOCK_STACK_MAX 64

/* Values of ObjectMonitor::_owner that name no thread. */
enum {
	MONITOR_UNOWNED,
	MONITOR_ANONYMOUS,
	MONITOR_DEFLATING
};

uint64_t monitor_object(struct vm *vm, uint64_t monitor)
{
	/* The tables give no type for it. It became a weak handle in JDK 16. */
	uint64_t field = monitor + vm_entry(vm, "ObjectMonitor::_object");
	return heap_handle(vm, vm->major >= 16 ? memory_u64(vm->recent, field) : field);
}

static bool lock_stack_holds(struct vm *vm, const struct java_thread *java, uint64_t object)
{
	uint64_t stack = java->address + vm_entry(vm, "JavaThread::_lock_stack");
	uint64_t start = stack + vm_entry(vm, "LockStack::_base[0]");
	uint64_t end = java->address + memory_u32(vm->recent, stack + vm_entry(vm, "LockStack::_top"));
	for (uint64_t at = start; at < MIN(end, start + 8 * LOCK_STACK_MAX); at += 8)
		if (heap_is_same_object(vm, memory_u64(vm->recent, at), object))
			return true;
	return false;
}

static bool on_stack_of(const struct java_thread *java, uint64_t address)
{
	return address >= java->stack_start && address < java->stack_end;
}

/* By version and locking mode, the owner field holds a thread, its Java id, an address on its stack, or only
 * a mark that some thread's own list of locks has the object. */
static bool owns(struct vm *vm, const struct java_thread *java, uint64_t owner, uint64_t stack_locker,
                 uint64_t object)
{
	if (owner == MONITOR_ANONYMOUS)
		return stack_locker ? on_stack_of(java, stack_locker) : lock_stack_holds(vm, java, object);
	if (vm_has(vm, "JavaThread::_monitor_owner_id"))
		return vm_current(vm, java->address, "JavaThread::_monitor_owner_id") == owner;
	return java->address == owner || on_stack_of(java, owner);
}

static struct wait find_owner(struct wait_context *context, uint64_t monitor, uint64_t object)
{
	struct snapshot *snapshot = context->snapshot;
	struct vm *vm = snapshot->vm;
	struct wait wait = {.kind = WAIT_MONITOR, .object = object_describe(vm, object), .address = object};
	uint64_t owner = vm_current(vm, monitor, "ObjectMonitor::_owner");
	uint64_t stack_locker = vm_current(vm, monitor, "ObjectMonitor::_stack_locker");
	if (owner == MONITOR_UNOWNED || owner == MONITOR_DEFLATING)
		return wait;

	FOREACH (java, snapshot->java_threads) {
		if (owns(vm, java, owner, stack_locker, object)) {
			wait_set_owner(&wait, snapshot_find(snapshot, java->tid));
			return wait;
		}
	}
	/* A thread cannot end with a monitor held, but a virtual thread can now leave its carrier with one.
	 */
	if (!vm_has(vm, "JavaThread::_monitor_owner_id"))
		return wait;
	if (owner != MONITOR_ANONYMOUS) {
		wait.owner_state = OWNER_UNMOUNTED;
		wait.owner_name = arena_printf(&snapshot->report->arena, "#%" PRIu64, owner);
	} else if (snapshot_has_virtual_threads(snapshot)) {
		/* It left before the monitor was contended, and took its list of locks into the heap. */
		wait.owner_state = OWNER_UNMOUNTED;
		wait.inferred = true;
	}
	return wait;
}

static void wait_to_enter(struct wait_context *context, struct snapshot_thread *thread, uint64_t monitor)
{
	struct wait *known = map_get(&context->monitor_owners, monitor);
	if (!known) {
		known = ARENA_NEW(&context->arena, struct wait);
		*known = find_owner(context, monitor, monitor_object(context->snapshot->vm, monitor));
		map_put(&context->monitor_owners, monitor, known);
	}
	thread->wait = *known;
	thread->lock_identity = monitor;
	/* Monitors are re-entrant: this thread has just won it. */
	if (thread->wait.owner == thread->model.tid)
		wait_set_owner(&thread->wait, NULL);
}

bool decode_monitor(struct wait_context *context, struct snapshot_thread *thread)
{
	const struct java_thread *java = &thread->java;
	struct vm *vm = context->snapshot->vm;
	/* A waiter that was notified stays in Object.wait until it has the monitor back. */
	uint64_t entering = java->pending_monitor ?: java->status & JAVA_BLOCKED ? java->waiting_monitor : 0;
	if (entering) {
		wait_to_enter(context, thread, entering);
		return true;
	}
	if (!java->waiting_monitor)
		return false;

	uint64_t object = monitor_object(vm, java->waiting_monitor);
	thread->wait = (struct wait){.kind = WAIT_OBJECT_WAIT,
	                             .object = object_describe(vm, object),
	                             .address = object,
	                             .timed = java->status & JAVA_TIMED};
	thread->lock_identity = java->waiting_monitor;
	if (stack_has_java(thread, 4, STRINGS("java.lang.Thread.join")) &&
	    object_is(vm, object, THREAD_CLASS)) {
		thread->wait.kind = WAIT_JOIN;
		wait_set_java_owner(context, &thread->wait, object);
		/* A thread that has ended is about to wake its joiner. */
		if (!thread->wait.owner)
			wait_set_owner(&thread->wait, NULL);
	}
	return true;
}

/* The index among the thread's frames of the outermost one that locked the object, or -1. */
static int locking_frame(struct vm *vm, const struct snapshot_thread *thread, uint64_t object)
{
	int found = -1, first = 0;
	FOREACH (frame, thread->stack) {
		int inner = frame->java ? java_frame_find_lock(vm, frame->java, frame->base, object) : -1;
		if (inner >= 0)
			found = first + inner;
		first += (int)stack_frame_calls(frame)->count;
	}
	return found;
}

void waits_mark_held_monitors(struct snapshot *snapshot)
{
	_cleanup_(map_done) struct map by_tid = {0}, marked = {0};
	FOREACH (thread, snapshot->threads)
		map_put(&by_tid, (*thread)->model.tid, *thread);

	FOREACH (waiter, snapshot->threads) {
		const struct wait *wait = &(*waiter)->wait;
		struct snapshot_thread *owner = map_get(&by_tid, wait->owner);
		if (!(*waiter)->waits || wait->kind != WAIT_MONITOR || !owner ||
		    map_get(&marked, wait->address))
			continue;
		/* It won the monitor after its own stack was read. */
		if (owner->waits && owner->wait.kind == WAIT_MONITOR && owner->wait.address == wait->address)
			continue;
		map_put(&marked, wait->address, owner);

		size_t count = owner->model.holds.count++;
		struct held_monitor *holds = arena_alloc(&snapshot->report->arena, count + 1, sizeof(*holds));
		if (count)
			memcpy(holds, owner->model.holds.items, count * sizeof(*holds));
		holds[count] = (struct held_monitor){wait->object, wait->address,
		                                     locking_frame(snapshot->vm, owner, wait->address)};
		owner->model.holds.items = holds;
	}
}
