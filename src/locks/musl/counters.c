/* An rwlock and a semaphore have one shape, and neither records a holder. */
#include "base/text.h"
#include "locks/describe.h"
#include "locks/holders.h"
#include "locks/musl/decoders.h"
#include "locks/musl/layout.h"
#include "locks/pthread-code.h"

static bool read_counter(struct futex_wait *futex, bool is_flagged, struct musl_counter *ret)
{
	return futex->expected & MUSL_WANTED &&
	       memory_read(futex->context->memory, futex->word, ret, sizeof(*ret)) >= 0 && ret->waiters > 0 &&
	       ret->waiters <= TID_MAX && ret->flags == (is_flagged ? MUSL_SHARED : 0);
}

bool musl_rwlock(struct futex_wait *futex)
{
	struct musl_counter rwlock;
	bool fits = read_counter(futex, !futex->process_private, &rwlock);
	if (!is_named_or_fits(futex, STRINGS("pthread_rwlock_"), fits))
		return false;
	futex->wait->kind = WAIT_RWLOCK;
	uint32_t readers = fits ? rwlock.word & ~MUSL_WANTED : 0;
	if (readers)
		wait_set_unowned(
			futex->thread,
			(struct unowned_lock){&pthread_rwlock_code,
		                              .holders_max = readers == MUSL_RWLOCK_WRITER ? 1 : readers});
	else
		wait_doubt_owner(futex->thread, "it is changing hands, or its layout is not known");
	return true;
}

bool musl_semaphore(struct futex_wait *futex)
{
	if (!is_named_or_fits(futex, STRINGS("sem_wait", "sem_timedwait"),
	                      read_counter(futex, futex->process_private, &(struct musl_counter){0})))
		return false;
	futex->wait->kind = WAIT_SEMAPHORE;
	return true;
}
