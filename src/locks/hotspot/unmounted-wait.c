#include "locks/hotspot/unmounted-wait.h"

#include "base/text.h"
#include "locks/decoders.h"
#include "locks/hotspot/queue.h"
#include "stack/unmounted.h"

bool decode_poller_wait(struct wait_context *context, struct snapshot_thread *thread)
{
	if (!unmounted_awaits_poller(thread))
		return false;
	const struct target *target = context->snapshot->target;
	const struct poll_request *request = &thread->virtual->request;
	thread->wait = (struct wait){.kind = WAIT_IO, .timed = thread->java.status & JAVA_TIMED};
	if (request->node)
		thread->wait.object = kernel_descriptor_name(target, &context->kernel, target->live_tid,
		                                             request->fd, &context->snapshot->report->arena);
	return true;
}

static bool runs_acquire(const struct stack_frame *frame)
{
	FOREACH (call, frame->java->frames)
		if (equals_any((*call)->function,
		               STRINGS(QUEUED_SYNC ".acquire", QUEUED_LONG_SYNC ".acquire")))
			return true;
	return false;
}

/* Whether any 32-bit slot of the frame is -1. The upper half of a small negative word is no such slot. */
static bool frame_has_minus_one(struct vm *vm, const struct stack_frame *frame, uint64_t base)
{
	const uint64_t acquire_locals = 20;
	bool is_interpreted = frame->java->kind == CODE_INTERPRETED;
	uint64_t start = is_interpreted ? base + 16 : base - 16;
	uint64_t end = is_interpreted ? start + 8 * acquire_locals : base + frame->java->frame_size;
	for (uint64_t at = start; at < MIN(end, start + MEMORY_PAGE); at += 8) {
		int64_t word = (int64_t)memory_u64(vm->recent, at);
		if ((int32_t)word == -1 || (!is_interpreted && word >> 32 == -1 && word < INT16_MIN))
			return true;
	}
	return false;
}

/* The first in a lock's queue can wake, lose the lock to a newcomer, and park again. That changes only a
 * byte that counts how long it may spin, and from the eighth time on this stays at -1. */
static bool may_wake_in_vain_unseen(struct vm *vm, const struct snapshot_thread *thread)
{
	if (!thread->virtual->is_first_in_queue)
		return false;
	FOREACH (frame, thread->stack)
		if (runs_acquire(frame))
			return frame_has_minus_one(vm, frame, stack_frame_base(thread, frame));
	return true;
}

bool unmounted_wait_shows_waking(struct vm *vm, const struct snapshot_thread *thread)
{
	/* The frames or the thread have the time at which it began, or the timer that ends it. */
	if (thread->java.status & JAVA_TIMED || thread->virtual->request.node)
		return true;

	/* These make a new node for each wait, and keep it in a variable. An Exchanger uses one over again.
	 */
	uint64_t blocker = thread->virtual->state.blocker;
	const char *class = object_class_name(vm, blocker);
	bool has_node = (starts_with(class, "java.util.concurrent.") && !contains(class, "Exchanger")) ||
	                object_is(vm, blocker, QUEUED_SYNC) || object_is(vm, blocker, QUEUED_LONG_SYNC);
	return has_node && !may_wake_in_vain_unseen(vm, thread);
}
