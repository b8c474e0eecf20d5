/* pthread_once, and std::call_once, which is built on it. */
#include <linux/futex.h>

#include "locks/glibc/decoders.h"
#include "locks/glibc/layout.h"
#include "locks/inferred.h"
#include "stack/query.h"

/* It is in the function that the waiter sleeps in, has called out of it, and keeps the same control word. */
static bool runs_once_routine(struct futex_wait *futex, const struct snapshot_thread *thread,
                              const struct stack_frame *frame)
{
	return frame->native->rule.function_start ==
	               futex->thread->stack.items->native->rule.function_start &&
	       !(frame[-1].native && frame[-1].native->signal_return) &&
	       stack_frame_holds(futex->context->snapshot, thread, frame, futex->word);
}

bool glibc_once(struct futex_wait *futex)
{
	if (futex->command != FUTEX_WAIT || (futex->expected & ONCE_STATE_BITS) != ONCE_IN_PROGRESS ||
	    futex->wait->timed)
		return false;
	return infer_once(futex, runs_once_routine);
}
