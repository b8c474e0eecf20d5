/* Java monitors: entering one, waiting on one, and Thread.join, which is built on that. */
#include <inttypes.h>

#include "base/log.h"
#include "hotspot/steady-read.h"
#include "locks/decoders.h"
#include "locks/describe.h"
#include "locks/hotspot/java-owner.h"
#include "locks/hotspot/monitor-index.h"
#include "locks/hotspot/virtual-owners.h"
#include "stack/query.h"

/* Thread.join is among this many frames that are innermost. */
#define JOIN_DEPTH 4

static struct wait find_owner(struct wait_context *context, uint64_t monitor, uint64_t object)
{
	struct snapshot *snapshot = context->snapshot;
	struct vm *vm = snapshot->vm;
	struct wait wait = {.kind = WAIT_MONITOR, .object = object_describe(vm, object), .address = object};
	uint64_t owner = vm_current(vm, monitor, "ObjectMonitor::_owner");
	if (owner == MONITOR_UNOWNED || owner == MONITOR_DEFLATING)
		return wait;

	const struct monitor_index *index = monitor_index_of(context);
	const struct java_thread *java = monitor_index_find(index, vm, monitor, object);
	if (java) {
		wait_set_owner(&wait, snapshot_find(snapshot, java->tid));
		return wait;
	}
	/* A thread cannot end with a monitor held, but a virtual thread can now leave its carrier with one.
	 */
	if (!vm_has(vm, MONITOR_OWNER_ID) || vm->lost[LOSS_MONITOR_OWNERS] ||
	    vm->lost[LOSS_MONITOR_OBJECTS]) {
		log_debug("the owner of a %s is unknown: no thread that the JVM lists fits its monitor",
		          wait.object ?: "lock");
		return wait;
	}
	pid_t tid = owner == MONITOR_ANONYMOUS ? virtual_thread_locking(context, object)
	                                       : virtual_thread_tid(owner);
	if (wait_set_unmounted_owner(context, &wait, tid))
		return wait;
	if (owner != MONITOR_ANONYMOUS) {
		wait.owner_state = OWNER_UNMOUNTED;
		wait.owner_name = arena_printf(&snapshot->report->arena, "#%" PRIu64, owner);
	} else if (snapshot->virtual.in_use) {
		/* It left before the monitor was contended, and took its list of locks into the heap. */
		wait.owner_state = OWNER_UNMOUNTED;
		wait.inferred = true;
	}
	return wait;
}

/* An anonymous owner is known only by the object's address, which a collection changes. */
static struct wait find_owner_steadily(struct wait_context *context, uint64_t monitor)
{
	struct vm *vm = context->snapshot->vm;
	bool is_anonymous = vm_current(vm, monitor, "ObjectMonitor::_owner") == MONITOR_ANONYMOUS;
	struct monitor_index *index = is_anonymous ? monitor_index_of(context) : NULL;
	struct wait wait = find_owner(context, monitor, monitor_object(vm, monitor));
	if (!index || !context->patience_us || heap_guard_holds(vm, &index->guard))
		return wait;
	for (struct steady_read read = {vm, &context->patience_us}; steady_read_again(&read);) {
		monitor_index_fill(context, index);
		wait = find_owner(context, monitor, monitor_object(vm, monitor));
	}
	return wait;
}

static void wait_to_enter(struct wait_context *context, struct snapshot_thread *thread, uint64_t monitor)
{
	struct wait *known;
	if (!RECALL(context, "monitor owners", monitor, known))
		*known = find_owner_steadily(context, monitor);
	thread->wait = *known;
	thread->lock_identity = monitor ^ wait_mounted_owner_mark(context, known);
	/* Monitors are re-entrant: this thread has just won it. */
	if (thread->wait.owner == thread->model.tid)
		wait_set_owner(&thread->wait, NULL);
}

bool decode_monitor(struct wait_context *context, struct snapshot_thread *thread)
{
	const struct java_thread *java = &thread->java;
	struct vm *vm = context->snapshot->vm;
	/* A waiter that was notified stays in Object.wait until it has the monitor back. */
	uint64_t entering = java->pending_monitor;
	if (!entering && java->status & JAVA_BLOCKED)
		entering = java->waiting_monitor;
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
	/* Only the status tells whether a join can time out. */
	if (java->status && stack_has_java(thread, JOIN_DEPTH, IDIOM_JAVA_JOIN) &&
	    object_is(vm, object, THREAD_CLASS)) {
		thread->wait.kind = WAIT_JOIN;
		wait_set_java_owner(context, &thread->wait, object);
		/* A thread that has ended is about to wake its joiner. */
		if (!thread->wait.owner)
			wait_set_owner(&thread->wait, NULL);
	}
	return true;
}
