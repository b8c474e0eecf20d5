/* pthread_once, and call_once, which is built on it. */
#include "arch/arch.h"
#include "locks/inferred.h"
#include "locks/musl/decoders.h"
#include "locks/musl/layout.h"
#include "stack/query.h"

/* It has called out of musl through a pointer, and keeps the control word in case it is cancelled. */
static bool runs_once_routine(struct futex_wait *futex, const struct snapshot_thread *thread,
                              const struct stack_frame *frame)
{
	struct snapshot *snapshot = futex->context->snapshot;
	uint64_t called;
	return frame->native->module == futex->libc && frame->native->traced &&
	       !(frame[-1].native && frame[-1].native->signal_return) &&
	       code_call_before(&snapshot->target->stable.memory, frame->pc, &called) == CALL_INDIRECT &&
	       stack_frame_holds(snapshot, thread, frame, futex->word);
}

bool musl_once(struct futex_wait *futex)
{
	if (futex->expected != MUSL_ONCE_AWAITED || futex->wait->timed)
		return false;
	return infer_once(futex, runs_once_routine);
}
