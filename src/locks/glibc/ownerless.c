/* Barriers and semaphores, which nobody holds. */
#include <linux/futex.h>
#include <stddef.h>

#include "base/text.h"
#include "locks/glibc/decoders.h"
#include "locks/glibc/layout.h"
#include "locks/glibc/version.h"

bool glibc_barrier(struct futex_wait *futex)
{
	if (!futex_is_in(futex, STRINGS("pthread_barrier_wait")))
		return false;
	futex->thread->wait_turn = (uint64_t)futex->expected + 1;
	futex->wait->kind = WAIT_BARRIER;
	if (!glibc_is_before(futex->context, BARRIER_REWRITTEN_IN))
		futex->wait->address -= offsetof(struct glibc_barrier, word);
	return true;
}

bool glibc_semaphore(struct futex_wait *futex)
{
	uint32_t waiters =
		memory_u32(futex->context->memory, futex->word + offsetof(struct glibc_semaphore, waiters));
	bool fits = futex->command == FUTEX_WAIT_BITSET && futex->expected == 0 && waiters > 0 &&
	            waiters <= TID_MAX;
	if (!fits && !futex_is_in(futex, STRINGS("sem_wait", "sem_timedwait", "sem_clockwait")))
		return false;
	futex->wait->kind = WAIT_SEMAPHORE;
	return true;
}
