#include <stddef.h>

#include "base/text.h"
#include "locks/describe.h"
#include "locks/glibc/decoders.h"
#include "locks/glibc/layout.h"
#include "locks/holders.h"
#include "locks/owner-tid.h"

static const struct lock_code rwlock_code = {
	STRINGS("_rwlock_rdlock", "_rwlock_wrlock", "pthread_rwlock_try", "pthread_rwlock_timed",
                "pthread_rwlock_clock"),
	STRINGS("pthread_rwlock_unlock"),
};

/* The rest of the lock must agree, or it has another layout. */
static bool is_write_locked(const struct glibc_rwlock *rwlock)
{
	return (rwlock->readers & RWLOCK_WRITER_HOLDS) == RWLOCK_WRITER_HOLDS &&
	       rwlock->phase_word & RWLOCK_WORD_IN_USE && rwlock->writer_word & RWLOCK_WORD_IN_USE &&
	       !rwlock->zero[0] && !rwlock->zero[1] && rwlock->shared <= RWLOCK_SHARED_MAX &&
	       rwlock->preference <= RWLOCK_PREFERENCE_MAX;
}

static uint64_t lock_address(const struct futex_wait *futex)
{
	if (futex->word % sizeof(uint64_t))
		return futex->word - offsetof(struct glibc_rwlock, writer_word);
	if (futex_is_in(futex, STRINGS("wrlock")) || futex->expected == RWLOCK_WRITE_PHASE_AWAITED)
		return futex->word - offsetof(struct glibc_rwlock, phase_word);
	return futex->word;
}

bool glibc_rwlock(struct futex_wait *futex)
{
	if (!futex_is_in(futex, STRINGS("pthread_rwlock_")))
		return false;
	futex->wait->kind = WAIT_RWLOCK;
	futex->wait->address = lock_address(futex);

	struct glibc_rwlock rwlock;
	bool is_read =
		memory_read(futex->context->memory, futex->wait->address, &rwlock, sizeof(rwlock)) >= 0;
	if (is_read && is_write_locked(&rwlock))
		futex_set_other_owner(futex, rwlock.writer);
	else if (is_read && !(rwlock.readers & RWLOCK_WRITE_PHASE) && rwlock.readers / RWLOCK_ONE_READER)
		wait_set_unowned(
			futex->thread,
			(struct unowned_lock){&rwlock_code, .holders_max = rwlock.readers / RWLOCK_ONE_READER,
		                              .waits_for_writers = futex_is_in(futex, STRINGS("rdlock"))});
	else
		wait_doubt_owner(futex->thread, "it is changing hands, or its layout is not known");
	return true;
}
