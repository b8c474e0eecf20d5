#include <linux/futex.h>
#include <stddef.h>

#include "base/text.h"
#include "locks/describe.h"
#include "locks/holders.h"
#include "locks/musl/decoders.h"
#include "locks/musl/layout.h"
#include "locks/owner-tid.h"
#include "locks/pthread-code.h"

static bool kernel_locks(const struct futex_wait *futex)
{
	return futex->command == FUTEX_LOCK_PI;
}

static bool read_mutex(struct futex_wait *futex, uint64_t address, struct musl_mutex *ret)
{
	return address % sizeof(uint64_t) == 0 &&
	       memory_read(futex->context->memory, address, ret, sizeof(*ret)) >= 0 &&
	       !(ret->type & ~MUSL_MUTEX_KNOWN_BITS);
}

static bool call_fits(const struct futex_wait *futex, const struct musl_mutex *mutex)
{
	if (mutex->type & MUSL_MUTEX_RECORDS_OWNER)
		return kernel_locks(futex) || (futex->expected & MUSL_WANTED && mutex->waiters > 0);
	return futex->expected == (MUSL_WANTED | MUSL_MUTEX_HELD);
}

static void set_recorded_owner(struct futex_wait *futex, const struct musl_mutex *mutex)
{
	uint32_t tid = mutex->word & FUTEX_TID_MASK;
	/* A thread marks the mutexes that it holds as it ends. Only a robust one can be taken after that. */
	if (!tid && mutex->word & FUTEX_OWNER_DIED && !(mutex->type & MUSL_MUTEX_ROBUST) &&
	    !kernel_locks(futex))
		futex->wait->owner_state = OWNER_ENDED;
	else if (kernel_locks(futex))
		futex_set_other_owner(futex, tid);
	else
		futex_set_owner(futex, tid);
}

static void set_owner(struct futex_wait *futex, const struct musl_mutex *mutex)
{
	if (mutex->type & MUSL_MUTEX_RECORDS_OWNER)
		set_recorded_owner(futex, mutex);
	else
		wait_set_unowned(futex->thread, (struct unowned_lock){&pthread_mutex_code, .holders_max = 1});
}

/* When the kernel refuses a priority-inheriting one, musl sleeps for good on a dummy word on the stack. */
static bool is_refused(struct futex_wait *futex)
{
	const struct snapshot_thread *thread = futex->thread;
	if (futex->expected || futex->command != FUTEX_WAIT || futex->word < thread->syscall.sp ||
	    futex->word >= libc_frames_end(thread))
		return false;
	struct musl_mutex mutex;
	uint64_t address = futex_passed_variable(futex, pthread_mutex_code.takes);
	if (!address || !read_mutex(futex, address, &mutex) || !(mutex.type & MUSL_MUTEX_INHERITS_PRIORITY))
		return false;
	futex->wait->kind = WAIT_MUTEX;
	futex->wait->address = address;
	futex->wait->inferred = true;
	futex->word = address + offsetof(struct musl_mutex, word);
	futex->process_private = !(mutex.type & MUSL_SHARED);
	if (mutex.waiters == MUSL_MUTEX_LOST)
		futex->wait->owner_state = OWNER_ENDED;
	else
		futex_set_owner(futex, mutex.word & FUTEX_TID_MASK);
	return true;
}

bool musl_mutex(struct futex_wait *futex)
{
	if (is_refused(futex))
		return true;
	struct musl_mutex mutex;
	uint64_t address = futex->word - offsetof(struct musl_mutex, word);
	bool fits = read_mutex(futex, address, &mutex) && call_fits(futex, &mutex);
	if (!is_named_or_fits(futex, pthread_mutex_code.takes, fits))
		return false;
	futex->wait->kind = WAIT_MUTEX;
	/* The dummy word of a refused one says nothing. */
	futex->wait->address = futex->expected || kernel_locks(futex) ? address : 0;
	if (!fits || !mutex.word)
		wait_doubt_owner(futex->thread, "it is changing hands, or is not seen to be a mutex");
	else
		set_owner(futex, &mutex);
	return true;
}

bool musl_wait_for_mutex(struct futex_wait *futex, uint64_t address)
{
	struct musl_mutex mutex;
	if (!read_mutex(futex, address, &mutex) || !mutex.word ||
	    (mutex.type & MUSL_MUTEX_RECORDS_OWNER &&
	     (pid_t)(mutex.word & FUTEX_TID_MASK) == futex->thread->inner_tid))
		return false;
	*futex->wait = (struct wait){WAIT_MUTEX, .address = address};
	futex->word = address + offsetof(struct musl_mutex, word);
	futex->process_private = !(mutex.type & MUSL_SHARED);
	set_owner(futex, &mutex);
	return true;
}
