/* Locks that record no owner. One is named only if exactly one thread's stack shows that it is inside. */
#include <linux/futex.h>

#include "base/text.h"
#include "locks/futex.h"
#include "native/machine-code.h"
#include "stack/query.h"

/* How far before the call to __cxa_guard_acquire the guard's address is loaded, at most. */
#define GUARD_ARGUMENT_REACH 48
#define FUNCTION_SCAN_MAX (16 * KIB)

typedef bool holder_test(struct futex_wait *futex, const struct snapshot_thread *thread,
                         const struct stack_frame *frame);

static void infer_owner(struct futex_wait *futex, holder_test *is_inside)
{
	const struct snapshot_thread *owner = NULL;
	FOREACH (thread, futex->context->snapshot->threads) {
		FOREACH (frame, (*thread)->stack) {
			/* The innermost frame has called nothing, so it is no proof of being inside. */
			if (frame == (*thread)->stack.items || !frame->native ||
			    !is_inside(futex, *thread, frame))
				continue;
			if (owner && owner != *thread)
				return;
			owner = *thread;
		}
	}
	wait_set_owner(futex->wait, owner);
	futex->wait->inferred = owner != NULL;
}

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
	/* The upper bits count forks. */
	const uint32_t state_bits = 3, in_progress = 1;
	if (futex->command != FUTEX_WAIT || (futex->expected & state_bits) != in_progress ||
	    futex->wait->timed)
		return false;
	infer_owner(futex, runs_once_routine);
	if (!futex->wait->owner && !futex_is_in(futex, STRINGS("_once")))
		return false;
	futex->wait->kind = WAIT_ONCE;
	return true;
}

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

/* gcc may move an initialiser away from that call, into a cold part of the waiter's function.
 */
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

static bool is_allocator_function(const char *name)
{
	name = starts_with(name, "__libc_") ?: name;
	return equals_any(name, STRINGS("malloc", "calloc", "realloc", "free", "cfree", "memalign",
	                                "posix_memalign", "aligned_alloc", "valloc", "malloc_trim",
	                                "malloc_stats", "malloc_info", "mallinfo", "mallinfo2", "mallopt"));
}

/* A thread is in the allocator for long only if a signal caught it there, or if it is blocked there on
 * something other than an allocator lock. */
static bool is_held_up_in_allocator(struct futex_wait *futex, const struct snapshot_thread *thread,
                                    const struct stack_frame *frame)
{
	if (!stack_frame_in_libc(frame) || !is_allocator_function(stack_frame_symbol(frame)))
		return false;
	const struct stack_frame *inner = frame;
	while (inner > thread->stack.items && stack_frame_in_libc(inner - 1) &&
	       !inner[-1].native->signal_return)
		inner--;
	if (contains(stack_frame_symbol(inner), "lll_lock_wait"))
		return false;
	return inner > thread->stack.items || thread->syscall.number >= 0;
}

bool glibc_malloc_lock(struct futex_wait *futex)
{
	bool allocating = false;
	for (const char *const *entry = futex->entries; *entry; entry++)
		allocating |= is_allocator_function(*entry);
	if (!allocating || !glibc_is_private_lock(futex))
		return false;
	futex->wait->kind = WAIT_MUTEX;
	futex->wait->object = "malloc arena lock";
	infer_owner(futex, is_held_up_in_allocator);
	return true;
}
