#include <stddef.h>

#include "base/text.h"
#include "locks/describe.h"
#include "locks/glibc/decoders.h"
#include "locks/glibc/layout.h"
#include "locks/glibc/version.h"
#include "locks/holders.h"
#include "locks/owner-tid.h"
#include "locks/pthread-code.h"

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

static void set_readers(struct futex_wait *futex, unsigned readers)
{
	wait_set_unowned(futex->thread,
	                 (struct unowned_lock){&pthread_rwlock_code, .holders_max = readers,
	                                       .waits_for_writers = futex_is_in(futex, STRINGS("rdlock"))});
}

/* These return false if they cannot tell who holds it. */

static bool read_lock(struct futex_wait *futex)
{
	struct glibc_rwlock rwlock;
	futex->wait->address = lock_address(futex);
	if (memory_read(futex->context->memory, futex->wait->address, &rwlock, sizeof(rwlock)) < 0)
		return false;
	if (is_write_locked(&rwlock))
		futex_set_other_owner(futex, rwlock.writer);
	else if (!(rwlock.readers & RWLOCK_WRITE_PHASE) && rwlock.readers / RWLOCK_ONE_READER)
		set_readers(futex, rwlock.readers / RWLOCK_ONE_READER);
	else
		return false;
	return true;
}

static bool read_old_lock(struct futex_wait *futex)
{
	if (futex_is_in(futex, STRINGS("lll_lock_wait")))
		return false;
	bool is_writer = futex->word % sizeof(uint64_t);
	futex->wait->address = futex->word - (is_writer ? offsetof(struct glibc_old_rwlock, writer_word)
	                                                : offsetof(struct glibc_old_rwlock, reader_word));
	struct glibc_old_rwlock rwlock;
	if (memory_read(futex->context->memory, futex->wait->address, &rwlock, sizeof(rwlock)) < 0 ||
	    rwlock.guard || !(is_writer ? rwlock.writers_queued : rwlock.readers_queued))
		return false;
	if (rwlock.writer && !rwlock.readers)
		futex_set_other_owner(futex, rwlock.writer);
	else if (rwlock.readers && !rwlock.writer)
		set_readers(futex, rwlock.readers);
	else
		return false;
	return true;
}

bool glibc_rwlock(struct futex_wait *futex)
{
	if (!futex_is_in(futex, STRINGS("pthread_rwlock_")))
		return false;
	futex->wait->kind = WAIT_RWLOCK;
	if (!(glibc_is_before(futex->context, REWRITTEN_IN) ? read_old_lock(futex) : read_lock(futex)))
		wait_doubt_owner(futex->thread, "it is changing hands, or its layout is not known");
	return true;
}
