/* Condition variables, barriers and semaphores, which nobody holds. */
#include <linux/futex.h>
#include <stddef.h>

#include "base/text.h"
#include "locks/glibc/decoders.h"
#include "locks/glibc/layout.h"

/* Sets the kind, and the address of an object whose futex word is at most `offset` bytes into it. */
static bool is_ownerless(struct futex_wait *futex, enum wait_kind kind, uint64_t offset)
{
	uint64_t variable = modules_symbol_at(&futex->context->snapshot->modules, futex->word).address;
	futex->wait->kind = kind;
	futex->wait->address = MAX(futex->word - offset, variable);
	return true;
}

bool glibc_condvar(struct futex_wait *futex)
{
	if (!futex_is_in(futex, STRINGS("pthread_cond_", "cnd_wait", "cnd_timedwait")))
		return false;
	is_ownerless(futex, WAIT_CONDVAR,
	             offsetof(struct glibc_condvar, words) + futex->word % sizeof(uint64_t));
	futex->thread->wait_turn = memory_u64(
		futex->context->memory, futex->wait->address + offsetof(struct glibc_condvar, waits_begun));
	return true;
}

bool glibc_barrier(struct futex_wait *futex)
{
	if (!futex_is_in(futex, STRINGS("pthread_barrier_wait")))
		return false;
	futex->thread->wait_turn = (uint64_t)futex->expected + 1;
	return is_ownerless(futex, WAIT_BARRIER, offsetof(struct glibc_barrier, word));
}

bool glibc_semaphore(struct futex_wait *futex)
{
	uint32_t waiters =
		memory_u32(futex->context->memory, futex->word + offsetof(struct glibc_semaphore, waiters));
	bool fits = futex->command == FUTEX_WAIT_BITSET && futex->expected == 0 && waiters > 0 &&
	            waiters <= TID_MAX;
	return (fits || futex_is_in(futex, STRINGS("sem_wait", "sem_timedwait", "sem_clockwait"))) &&
	       is_ownerless(futex, WAIT_SEMAPHORE, 0);
}
