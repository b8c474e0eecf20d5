#include <linux/futex.h>

#include "base/missing.h"
#include "base/text.h"
#include "locks/describe.h"
#include "locks/glibc/decoders.h"
#include "locks/glibc/layout.h"
#include "locks/owner-tid.h"
#include "stack/query.h"

static bool read_mutex(struct futex_wait *futex, uint64_t address, struct glibc_mutex *ret)
{
	return memory_read(futex->context->memory, address, ret, sizeof(*ret)) >= 0 &&
	       !(ret->kind & ~MUTEX_KNOWN_BITS);
}

static uint32_t mutex_owner(const struct glibc_mutex *mutex)
{
	return mutex->kind & (MUTEX_ROBUST | MUTEX_INHERITS_PRIORITY) ? mutex->word & FUTEX_TID_MASK
	                                                              : (uint32_t)mutex->owner;
}

#define MUTEX_FUNCTIONS \
	STRINGS("mutex_lock", "mutex_timedlock", "mutex_clocklock", "mtx_lock", "mtx_timedlock")

/* Whether the futex call is the one that a thread makes to sleep on this mutex, of whichever kind. */
static bool sleeps_on(const struct futex_wait *futex, const struct glibc_mutex *mutex)
{
	const uint32_t state_bits = 3; /* the others hold a priority ceiling */
	if (mutex->kind & MUTEX_ROBUST && futex->expected & FUTEX_WAITERS && mutex->users > 0)
		return true;
	bool held = mutex->owner > 0 && mutex->owner <= TID_MAX && mutex->users > 0;
	uint32_t state =
		mutex->kind & MUTEX_PROTECTS_PRIORITY ? futex->expected & state_bits : futex->expected;
	if (!held || state != CONTENDED)
		return false;
	/* Only a mutex with a time limit shares its command with condition variables and semaphores. */
	return futex->command == FUTEX_WAIT ||
	       (futex->wait->timed && !futex_is_in(futex, STRINGS("cond_", "cnd_", "sem_")));
}

bool glibc_mutex(struct futex_wait *futex)
{
	struct glibc_mutex mutex;
	bool kernel_locks = futex->command == FUTEX_LOCK_PI || futex->command == FUTEX_LOCK_PI2;
	if (!read_mutex(futex, futex->word, &mutex) || !(kernel_locks || sleeps_on(futex, &mutex)))
		return false;
	futex->wait->kind = WAIT_MUTEX;
	if (kernel_locks)
		futex_set_other_owner(futex, mutex_owner(&mutex));
	else
		futex_set_owner(futex, mutex_owner(&mutex));
	return true;
}

/* The end of libc's frames and its caller's, where the argument of the call may still be. */
static uint64_t end_of_call(const struct snapshot_thread *thread)
{
	const uint64_t frame_size_max = 512;
	bool left_libc = false;
	uint64_t end = 0;
	FOREACH (frame, thread->stack) {
		if (left_libc)
			return MIN(stack_frame_base(thread, frame), end + frame_size_max);
		end = stack_frame_base(thread, frame);
		left_libc = !stack_frame_in_libc(frame);
	}
	return end;
}

/* The first held priority-inheriting mutex in the object at this address, or 0. */
static uint64_t inheriting_mutex_in(struct futex_wait *futex, uint64_t object, struct glibc_mutex *ret)
{
	const uint64_t object_size_max = 256;
	for (uint64_t at = object; object % 8 == 0 && at < object + object_size_max; at += 8)
		if (read_mutex(futex, at, ret) && ret->kind & MUTEX_INHERITS_PRIORITY && ret->users > 0 &&
		    ret->owner > 0 && (uint32_t)ret->owner == mutex_owner(ret))
			return at;
	return 0;
}

static bool refused_mutex_is_variable(struct futex_wait *futex)
{
	struct glibc_mutex mutex;
	uint64_t address = futex_passed_variable(futex, MUTEX_FUNCTIONS);
	if (!address || inheriting_mutex_in(futex, address, &mutex) != address)
		return false;
	futex->wait->address = futex->word = address;
	futex->wait->inferred = true;
	futex_set_owner(futex, mutex.owner);
	return true;
}

/* The kernel refuses a priority-inheriting lock that would deadlock or whose owner has ended. glibc then
 * sleeps for good on a dummy word, and forgets the mutex. Unless the caller's code names it, it is looked for
 * among the pointers on the stack. The kernel has marked it as wanted, unless it is the thread's own. */
static void find_refused_mutex(struct futex_wait *futex)
{
	const struct snapshot_thread *thread = futex->thread;
	uint64_t own = 0, wanted = 0, end = end_of_call(thread);
	uint32_t owner = thread->inner_tid;
	bool own_is_wanted = false;
	if (refused_mutex_is_variable(futex))
		return;
	futex->wait->address = futex->word = 0;
	for (uint64_t at = thread->syscall.sp; at < end; at += 8) {
		struct glibc_mutex mutex;
		uint64_t pointer = inheriting_mutex_in(futex, memory_u64(futex->context->memory, at), &mutex);
		if (!pointer || pointer == wanted)
			continue;
		if (mutex.owner == thread->inner_tid) {
			own = own ?: pointer;
			own_is_wanted |= (mutex.word & FUTEX_WAITERS) != 0;
		} else if (mutex.word & FUTEX_WAITERS) {
			if (wanted) {
				wait_doubt_owner(thread,
				                 "the kernel refused it, and the stack points to several");
				return;
			}
			wanted = pointer;
			owner = mutex.owner;
		}
	}
	if (!wanted && !own) {
		wait_doubt_owner(thread, "the kernel refused it, and the stack points to none");
		return;
	}
	futex->word = wanted ?: own;
	futex->wait->inferred = true;
	/* Where another thread wants its own, it was refused either that or one of that thread's. It waits
	 * for itself both ways, but which mutex it asked for cannot be said. */
	if (!wanted && own_is_wanted)
		futex->wait->object = "refused by the kernel as a deadlock";
	else
		futex->wait->address = futex->word;
	futex_set_owner(futex, owner);
}

/* Values that no mutex has at any instant. A missing owner is not one of them: an elided mutex records none,
 * and a holder may be preempted before it has written its tid. */
static bool is_damaged(const struct glibc_mutex *mutex)
{
	if (mutex->kind & ~MUTEX_POSSIBLE_BITS)
		return true;
	bool is_plain = !(mutex->kind & (MUTEX_ROBUST | MUTEX_INHERITS_PRIORITY | MUTEX_PROTECTS_PRIORITY)) &&
	                !(mutex->kind & ~MUTEX_KNOWN_BITS);
	bool counts = (mutex->kind & MUTEX_TYPE_BITS) == MUTEX_RECURSIVE;
	return is_plain && ((uint32_t)mutex->owner > TID_MAX || (mutex->depth && !counts));
}

/* In a mutex function, on something that is not seen to be a held mutex. */
bool glibc_ownerless_mutex(struct futex_wait *futex)
{
	if (!futex_is_in(futex, MUTEX_FUNCTIONS))
		return false;
	futex->wait->kind = WAIT_MUTEX;
	if (futex->expected == 0) {
		find_refused_mutex(futex);
		return true;
	}

	struct glibc_mutex mutex;
	if (futex->expected != CONTENDED ||
	    memory_read(futex->context->memory, futex->word, &mutex, sizeof(mutex)) < 0) {
		wait_doubt_owner(futex->thread,
		                 "it cannot be read, or is awaited in a way that is not known");
		return true;
	}
	if (is_damaged(&mutex)) {
		futex->wait->owner_state = OWNER_INVALID;
	} else if (!(mutex.kind & ~MUTEX_KNOWN_BITS)) {
		futex_set_owner(futex, mutex.owner);
		/* A thread that really had taken it would have been counted. */
		if (futex->wait->owner_state == OWNER_ENDED && !mutex.users)
			futex->wait->owner_state = OWNER_INVALID;
	} else {
		wait_doubt_owner(futex->thread, "it is of a kind that is not known");
	}
	return true;
}

bool glibc_linked_in_mutex(struct futex_wait *futex)
{
	struct glibc_mutex mutex;
	bool fits = futex->command == FUTEX_WAIT && futex->process_private &&
	            read_mutex(futex, futex->word, &mutex) && !is_damaged(&mutex) && sleeps_on(futex, &mutex);
	return fits && snapshot_find(futex->context->snapshot, (pid_t)mutex_owner(&mutex)) &&
	       glibc_mutex(futex);
}
