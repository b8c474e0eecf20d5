/* Handshakes: safepoints of one thread at a time, which newer JVMs use for Thread.getStackTrace and the like.
 */
#include "base/timespan.h"
#include "hotspot/functions.h"
#include "locks/decoders.h"
#include "locks/describe.h"
#include "locks/hotspot/safepoint.h"
#include "stack/query.h"

/* Only the time at which it began, which its frame keeps in nanoseconds, tells one handshake from the next.
 */
static uint64_t start_time(struct wait_context *context, const struct snapshot_thread *thread,
                           const struct stack_frame *frame)
{
	uint64_t now = context->now_us * 1000, earliest = 0;
	uint64_t base = stack_frame_base(thread, frame);
	for (uint64_t at = base; at < MIN(stack_frame_base(thread, frame + 1), base + KIB); at += 8) {
		uint64_t word = memory_u64(context->memory, at);
		if (now - word < MIN(DAY * 1000, now - now / 100) && (!earliest || word < earliest) &&
		    !maps_find(&context->snapshot->target->maps, word))
			earliest = word;
	}
	return earliest;
}

/* The thread that the frame names, or else the only one that it can be. */
static const struct snapshot_thread *
find_laggard(struct snapshot *snapshot, const struct snapshot_thread *thread, const struct stack_frame *frame)
{
	const struct snapshot_thread *found = NULL;
	size_t candidates = 0;
	FOREACH (other, snapshot->threads) {
		if (*other == thread || !holds_up_safepoint(snapshot->vm, *other))
			continue;
		if (stack_frame_holds(snapshot, thread, frame, (*other)->java.address))
			return *other;
		found = *other;
		candidates++;
	}
	return candidates == 1 ? found : NULL;
}

bool decode_handshake(struct wait_context *context, struct snapshot_thread *thread)
{
	const struct stack_frame *frame = stack_find_native(thread, vm_functions_handshaking);
	if (!frame || frame + 1 == thread->stack.items + thread->stack.count || !frame[1].native)
		return false;

	thread->wait = (struct wait){.kind = WAIT_SAFEPOINT, .object = "handshake"};
	if (stack_find_native(thread, vm_functions_awaiting_operation)) {
		wait_set_owner(&thread->wait, snapshot_find_vm_thread(context->snapshot));
		return true;
	}
	wait_set_owner(&thread->wait, find_laggard(context->snapshot, thread, frame));
	thread->wait.inferred = thread->wait.owner != 0;
	if (!thread->wait.owner)
		wait_doubt_owner(thread, "no one thread is seen to hold up the handshake");
	thread->lock_epoch = start_time(context, thread, frame);
	return true;
}
