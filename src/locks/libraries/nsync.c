/* nsync's mutex, which is a reader-writer lock, and its condition variable. TensorFlow is built on them. */
#include "base/text.h"
#include "locks/describe.h"
#include "locks/holders.h"
#include "locks/libraries/queued-lock.h"
#include "locks/libraries/refiners.h"
#include "stack/query.h"

struct nsync_mu {
	uint32_t word;
	uint64_t last_waiter;
};

enum {
	MU_WRITE_LOCKED = 0x1,
	MU_HAS_WAITERS = 0x4,
	MU_ONE_READER = 0x100,
};

static const struct lock_code mutex_code = {
	STRINGS("nsync_mu_lock", "nsync_mu_rlock", "nsync_mu_trylock", "nsync_mu_rtrylock"),
	STRINGS("nsync_mu_unlock", "nsync_mu_runlock"),
	STRINGS("nsync_mu_wait", "nsync_cv_", "nsync_mu_assert", "nsync_mu_rassert"),
};

static unsigned count_holders(uint32_t word)
{
	return word & MU_WRITE_LOCKED ? 1 : word / MU_ONE_READER;
}

static uint64_t last_waiter(struct memory *memory, uint64_t lock)
{
	struct nsync_mu mu;
	if (memory_read(memory, lock, &mu, sizeof(mu)) < 0)
		return 0;
	return count_holders(mu.word) && mu.word & MU_HAS_WAITERS ? mu.last_waiter : 0;
}

/* The record follows 256 bytes that are set aside for the semaphore. */
static const struct lock_queue queue = {last_waiter, 1, 384};

bool refine_nsync_lock(struct wait_context *context, struct snapshot_thread *thread)
{
	/* One of its C++ builds sleeps on a condition variable of the waiter's own. */
	if (!thread_waits_in(thread, WAIT_FUTEX) && !thread_waits_in(thread, WAIT_CONDVAR))
		return false;
	size_t depth = stack_depth_of_call(thread, mutex_code.takes);
	if (!depth && stack_depth_of_call(thread, mutex_code.others)) {
		thread->wait.kind = WAIT_CONDVAR;
		return true;
	}
	if (!depth)
		return false;

	uint64_t lock = queued_lock_find(context, thread, depth, &queue);
	thread->wait = (struct wait){WAIT_MUTEX, .address = lock};
	if (!lock) {
		wait_doubt_owner(thread, "its stack points to no lock that it is queued for");
		return true;
	}
	wait_name_variable(context, &thread->wait);
	wait_set_unowned(thread, (struct unowned_lock){&mutex_code, .holders_max = count_holders(memory_u32(
									    context->memory, lock))});
	return true;
}
