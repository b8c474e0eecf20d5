/* The common lock that is one futex: 0 if it is free, 1 if it is held, and 2 once a thread may sleep on it. A
 * stripped Rust library has these. It stays a futex, since the value alone does not make it a lock. */
#include "base/hash.h"
#include "locks/holders.h"
#include "locks/libraries/refiners.h"
#include "paths/atomics.h"
#include "stack/query.h"

#define WORD_CONTENDED 2

static const struct lock_code code = {.word = WORD_SWAPPED_OUT};

static bool swaps_in_a_holder(const struct write *write)
{
	bool is_release =
		value_is_known(write->operand, sizeof(uint32_t)) && !(uint32_t)write->operand.number;
	return write->size == sizeof(uint32_t) && !is_release &&
	       (write->kind == WRITE_SWAP || write->kind == WRITE_COMPARE_AND_SWAP);
}

/* A thread that waits for a state to change only reads it. The caller may be a helper that makes the call. */
static bool tries_again(struct wait_context *context, const struct snapshot_thread *thread)
{
	const struct stack_frame *caller = stack_first_outside_system(thread),
				 *end = thread->stack.items + thread->stack.count;
	for (const struct stack_frame *frame = caller;
	     frame < MIN(end, caller + 2) && stack_frame_in_application(frame); frame++) {
		bool *tries;
		if (!RECALL(context, "futex retries", hash_number(frame->pc, thread->wait.address), tries))
			*tries = code_changes_atomically(&context->for_spins, frame->pc, thread->wait.address,
			                                 swaps_in_a_holder);
		if (*tries)
			return true;
	}
	return false;
}

bool refine_futex_lock(struct wait_context *context, struct snapshot_thread *thread)
{
	if (!thread_waits_in(thread, WAIT_FUTEX) ||
	    (uint32_t)thread->syscall.arguments[2] != WORD_CONTENDED || !tries_again(context, thread))
		return false;
	wait_set_unowned(thread, (struct unowned_lock){&code, sizeof(uint32_t), 1});
	return true;
}
