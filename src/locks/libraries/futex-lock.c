/* The common lock that is one futex: 0 if it is free, 1 if it is held, and 2 once a thread may sleep on it. A
 * stripped Rust library has these. It stays a futex, since the value alone does not make it a lock. */
#include "locks/holders.h"
#include "locks/libraries/refiners.h"

#define WORD_CONTENDED 2

static const struct lock_code code = {.word = WORD_SWAPPED_OUT};

bool refine_futex_lock(struct wait_context *context, struct snapshot_thread *thread)
{
	if (!thread_waits_in(thread, WAIT_FUTEX) || (uint32_t)thread->syscall.arguments[2] != WORD_CONTENDED)
		return false;
	wait_set_unowned(thread, (struct unowned_lock){&code, sizeof(uint32_t), 1});
	return true;
}
