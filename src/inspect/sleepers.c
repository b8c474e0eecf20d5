#include "inspect/sleepers.h"

#include "arch/syscalls.h"
#include "capture/kernel.h"
#include "inspect/stop.h"

/* A thread that gets its lock just before the stop may be in a transfer by then. That is unlikely of one
 * that has waited for this long. */
#define LASTING_US (500 * MSEC)
#define CHECK_US (2 * MSEC)
/* A thread that was stopped needs a CPU to fall asleep again. */
#define RETURN_PATIENCE_US (200 * MSEC)

static struct lock_call find_call(struct snapshot *snapshot, const struct snapshot_thread *thread)
{
	if (thread->java.address && thread->java.vm_state != VM_THREAD_IN_NATIVE)
		return (struct lock_call){0};
	/* libc keeps its record of a thread, which has that list, just above the stack. */
	uint64_t top = thread->java.anchor.sp ?: kernel_robust_list(snapshot->target, thread->model.tid);
	return top ? stack_find_lock_call(snapshot, thread, top) : (struct lock_call){0};
}

static bool stays_in_call(struct snapshot *snapshot, const struct inspected *thread)
{
	return kernel_thread_is_asleep(snapshot->target, thread->thread.model.tid) &&
	       lock_call_is_unchanged(snapshot, &thread->sleeper->call);
}

static void keep_lasting(struct snapshot *snapshot, struct inspected_vector *threads)
{
	for (uint64_t end = monotonic_us() + LASTING_US; threads->count && monotonic_us() < end;) {
		sleep_us(CHECK_US);
		size_t kept = 0;
		FOREACH (thread, *threads)
			if (stays_in_call(snapshot, *thread))
				threads->items[kept++] = *thread;
		threads->count = kept;
	}
}

static void stop_once(struct looker *looker, struct inspected *thread)
{
	struct snapshot *snapshot = &looker->inspection.snapshot;
	pid_t tid = thread->thread.model.tid;
	struct saved_thread saved;
	if (lock_call_may_be_interrupted(snapshot, &thread->sleeper->call) ||
	    !stays_in_call(snapshot, thread) ||
	    stop_and_copy(looker, thread, &(struct copy_hints){0}, &(struct thread_copy){0}, &saved) < 0)
		return;
	if (syscall_traits(saved.call)->role != SYSCALL_FUTEX || !syscall_was_interrupted(saved.result))
		return;
	thread->sleeper->saved = saved;
	for (uint64_t end = monotonic_us() + RETURN_PATIENCE_US;
	     !kernel_thread_is_asleep(snapshot->target, tid) && monotonic_us() < end;)
		sleep_us(CHECK_US);
}

/* What the stop gave holds while the stack is the same, and the futex has the value that it sleeps on. */
static void take_again(struct looker *looker, struct inspected *thread)
{
	struct snapshot *snapshot = &looker->inspection.snapshot;
	struct sleeper *sleeper = thread->sleeper;
	const uint64_t *futex = sleeper->saved.arguments;
	if (!lock_call_is_unchanged(snapshot, &sleeper->call) ||
	    memory_u32(snapshot->target->memory, futex[0]) != (uint32_t)futex[2]) {
		sleeper->saved = (struct saved_thread){0};
		return;
	}
	struct thread_copy copy;
	struct copy_hints hints = snapshot_hints(snapshot, &thread->thread);
	if (live_copy_blocked(looker->live, thread->thread.model.tid, &hints, &copy) < 0)
		return;
	live_copy_saved(looker->live, &sleeper->saved, &hints, &copy);
	inspection_take(&looker->inspection, thread, &copy);
}

static bool handlers_can_be_seen(struct snapshot *snapshot)
{
	const struct module *module = module_with_signal_stacks(snapshot);
	if (module)
		report_warn(
			snapshot->report,
			"threads that seem to wait for a native lock were not stopped: %s uses sigaltstack, "
			"so they may be in a signal handler that a stop would harm",
			module->path);
	return !module;
}

static bool is_untold(const struct inspected *thread)
{
	return thread->fresh && thread->thread.syscall.number == SYSCALL_UNTOLD &&
	       thread->thread.state == 'S';
}

void sleepers_complete(struct looker *looker)
{
	if (!LOCK_CALLS_CAN_BE_FOUND)
		return;
	struct inspection *inspection = &looker->inspection;
	_cleanup_(vector_done) struct inspected_vector new = {0};
	FOREACH_INSPECTED (thread, inspection) {
		if (!looker->may_stop || !is_untold(thread) || thread->sleeper)
			continue;
		thread->sleeper = ARENA_NEW(&inspection->snapshot.arena, struct sleeper);
		thread->sleeper->call = find_call(&inspection->snapshot, &thread->thread);
		if (thread->sleeper->call.hash)
			VECTOR_ADD(&new, thread);
	}
	if (new.count && !handlers_can_be_seen(&inspection->snapshot))
		return;
	keep_lasting(&inspection->snapshot, &new);
	FOREACH (thread, new)
		stop_once(looker, *thread);
	FOREACH_INSPECTED (thread, inspection)
		if (is_untold(thread) && thread->sleeper && thread->sleeper->saved.registers.known)
			take_again(looker, thread);
}
