#include "locks/cxx-guard.h"

#include "arch/arch.h"
#include "base/text.h"
#include "locks/inferred.h"
#include "stack/query.h"

/* How far before the call to __cxa_guard_acquire the guard's address is loaded, at most. */
#define GUARD_ARGUMENT_REACH 48
#define FUNCTION_SCAN_MAX (16 * KIB)

/* Whether the last guard call before the frame's own acquired this guard. */
static bool follows_acquire(struct futex_wait *futex, const struct stack_frame *frame)
{
	struct snapshot *snapshot = futex->context->snapshot;
	uint64_t start = MAX(frame->native->rule.function_start, frame->pc - FUNCTION_SCAN_MAX);
	for (uint64_t at = frame->pc; at > start; at--) {
		const char *called = stack_callee(snapshot, at);
		if (starts_with(called, "__cxa_guard_") &&
		    code_refers_to(&snapshot->target->stable.memory, at - GUARD_ARGUMENT_REACH, at,
		                   futex->word))
			return streq(called, "__cxa_guard_acquire") && at != frame->pc;
	}
	return false;
}

/* gcc may move an initialiser away from that call, into a cold part of the waiter's function. */
static bool is_in_cold_part(struct futex_wait *futex, const struct stack_frame *frame)
{
	const struct snapshot_thread *waiter = futex->thread;
	const struct stack_frame *caller = stack_find_native(waiter, STRINGS("__cxa_guard_acquire")) + 1;
	const char *function =
		caller < waiter->stack.items + waiter->stack.count ? stack_frame_symbol(caller) : NULL;
	return function && starts_with(starts_with(stack_frame_symbol(frame), function), ".cold");
}

static bool runs_initialiser(struct futex_wait *futex, const struct snapshot_thread *thread,
                             const struct stack_frame *frame)
{
	const struct native_site *site = frame->native;
	return site->module && site->module->origin == ORIGIN_APPLICATION && site->rule.state &&
	       (follows_acquire(futex, frame) || is_in_cold_part(futex, frame));
}

bool cxx_static_guard(struct futex_wait *futex)
{
	const struct stack_frame *acquire = stack_find_native(futex->thread, STRINGS("__cxa_guard_acquire"));
	if (!acquire || acquire - futex->thread->stack.items > 1)
		return false;
	futex->wait->kind = WAIT_ONCE;
	infer_owner(futex, runs_initialiser);
	return true;
}
