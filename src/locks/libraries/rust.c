/* The locks of Rust's standard library since 1.62. */
#include <stddef.h>

#include "base/text.h"
#include "locks/describe.h"
#include "locks/holders.h"
#include "locks/libraries/refiners.h"
#include "stack/query.h"

#define MUTEX_WAIT "5Mutex14lock_contended"
#define READER_WAIT "6RwLock14read_contended"
#define WRITER_WAIT "6RwLock15write_contended"

struct rust_rwlock {
	uint32_t state;
	uint32_t writer_word; /* writers sleep on this, and readers on the state */
};
/* The bits of the state that count readers. A writer sets them all. */
#define RWLOCK_HOLDERS 0x3fffffff

static const struct lock_code mutex_code = {STRINGS(MUTEX_WAIT), .word = WORD_SWAPPED_OUT};
static const struct lock_code rwlock_code = {
	STRINGS(READER_WAIT, WRITER_WAIT),
	.others = STRINGS("6RwLock22wake_writer_or_readers"),
	.word = WORD_COUNTED,
};

static void set_rwlock(struct wait_context *context, struct snapshot_thread *thread, bool is_writer)
{
	uint64_t address = thread->wait.address - (is_writer ? offsetof(struct rust_rwlock, writer_word) : 0);
	uint32_t holders = memory_u32(context->memory, address) & RWLOCK_HOLDERS;
	thread->wait = (struct wait){WAIT_RWLOCK, .address = address};
	wait_name_variable(context, &thread->wait);
	wait_set_unowned(thread, (struct unowned_lock){&rwlock_code, sizeof(uint32_t),
	                                               holders == RWLOCK_HOLDERS ? 1 : holders});
}

bool refine_rust_lock(struct wait_context *context, struct snapshot_thread *thread)
{
	if (!thread_waits_in(thread, WAIT_FUTEX))
		return false;
	if (stack_depth_of_call(thread, mutex_code.takes)) {
		thread->wait.kind = WAIT_MUTEX;
		wait_set_unowned(thread, (struct unowned_lock){&mutex_code, sizeof(uint32_t), 1});
	} else if (stack_depth_of_call(thread, rwlock_code.takes)) {
		set_rwlock(context, thread, stack_depth_of_call(thread, STRINGS(WRITER_WAIT)));
	} else if (stack_depth_of_call(thread, STRINGS("7Condvar4wait", "7Condvar21wait_optional_timeout"))) {
		thread->wait.kind = WAIT_CONDVAR;
	} else {
		return false;
	}
	return true;
}
