/* Abseil's Mutex, which is a reader-writer lock, and its CondVar. */
#include "base/text.h"
#include "locks/describe.h"
#include "locks/holders.h"
#include "locks/libraries/queued-lock.h"
#include "locks/libraries/refiners.h"
#include "stack/query.h"

/* The low byte of the lock's one word. With MUTEX_HAS_WAITERS, the rest points to the last of them. */
enum {
	MUTEX_READ_LOCKED = 0x1,
	MUTEX_HAS_WAITERS = 0x4,
	MUTEX_WRITE_LOCKED = 0x8,
	MUTEX_STATE_BITS = 0xff,
};

/* Releases from 2025 on have the names in lower case too. */
static const struct lock_code mutex_code = {
	STRINGS("5Mutex4LockEv", "5Mutex10ReaderLockEv", "5Mutex7TryLockEv", "5Mutex13ReaderTryLockEv",
                "LockWhen", "5Mutex8LockSlow", "5Mutex4lockEv", "5Mutex11lock_sharedEv", "5Mutex8try_lockEv",
                "5Mutex15try_lock_sharedEv"),
	STRINGS("5Mutex6UnlockEv", "5Mutex12ReaderUnlockEv", "5Mutex6unlockEv", "5Mutex13unlock_sharedEv"),
	STRINGS("5Mutex5Await", "5Mutex11AwaitCommon", "5Mutex5Block", "AssertHeld", "AssertReaderHeld",
                "7CondVar"),
};

static uint64_t last_waiter(struct memory *memory, uint64_t lock)
{
	uint64_t word = memory_u64(memory, lock);
	bool is_awaited = word & (MUTEX_READ_LOCKED | MUTEX_WRITE_LOCKED) && word & MUTEX_HAS_WAITERS;
	return is_awaited ? word & ~(uint64_t)MUTEX_STATE_BITS : 0;
}

static const struct lock_queue queue = {last_waiter, -MUTEX_STATE_BITS, 0};

static bool awaits_condition(const struct snapshot_thread *thread)
{
	/* A CondVar's waiter takes the mutex again through Trans. */
	return stack_depth_of_call(thread, STRINGS("LockWhen", "5Mutex5Await", "AwaitCommon", "AwaitWith")) ||
	       !stack_depth_of_call(thread, STRINGS("5Mutex5Block", "5Mutex12LockSlowLoop", "5Mutex5Trans"));
}

bool refine_absl_lock(struct wait_context *context, struct snapshot_thread *thread)
{
	if (!thread_waits_in(thread, WAIT_FUTEX) ||
	    !stack_depth_of_call(thread, STRINGS("AbslInternalPerThreadSemWait")))
		return false;
	if (awaits_condition(thread)) {
		thread->wait.kind = WAIT_CONDVAR;
		return true;
	}
	size_t depth = stack_depth_of_call(thread, STRINGS("5Mutex"));
	uint64_t lock = queued_lock_find(context, thread, depth, &queue);
	thread->wait = (struct wait){WAIT_MUTEX, .address = lock, .timed = thread->wait.timed};
	if (!lock) {
		wait_doubt_owner(thread, "its stack points to no lock that it is queued for");
		return true;
	}
	bool is_shared = memory_u64(context->memory, lock) & MUTEX_READ_LOCKED;
	wait_name_variable(context, &thread->wait);
	wait_set_unowned(
		thread, (struct unowned_lock){&mutex_code, .holders_max = is_shared ? HOLDERS_UNCOUNTED : 1});
	return true;
}
