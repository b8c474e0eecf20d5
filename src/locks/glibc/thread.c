#include "locks/glibc/thread.h"

#include "base/text.h"
#include "locks/describe.h"
#include "locks/glibc/decoders.h"
#include "locks/glibc/layout.h"

/* For debuggers, glibc since 2.34 describes a field as a size, a count and an offset. */
static uint64_t field_offset(struct modules *modules, struct module *libc, const char *name, uint64_t usual)
{
	uint64_t description = module_export(modules, libc, name);
	return memory_u32(&modules->target->stable.memory, description + 2 * sizeof(uint32_t)) ?: usual;
}

static uint64_t specific_offset(struct modules *modules, struct module *libc)
{
	return field_offset(modules, libc, "_thread_db_pthread_specific", PTHREAD_SPECIFIC_OFFSET);
}

/* This is the one pointer into itself that a thread's record has on every CPU. */
static bool points_to_first_block(struct memory *memory, uint64_t specific)
{
	return memory_u64(memory, specific) == specific - PTHREAD_FIRST_BLOCK_SIZE;
}

uint64_t glibc_thread_around(struct modules *modules, struct module *libc, uint64_t field)
{
	uint64_t nearest = field - field % PTHREAD_ALIGNMENT, specific = specific_offset(modules, libc);
	for (uint64_t back = 0; back < PTHREAD_SIZE_MAX; back += PTHREAD_ALIGNMENT)
		if (points_to_first_block(&modules->target->recent.memory, nearest - back + specific))
			return nearest - back;
	return 0;
}

pid_t glibc_thread_tid(struct modules *modules, struct module *libc, uint64_t pthread)
{
	struct memory *memory = modules->target->memory;
	if (!pthread || !points_to_first_block(memory, pthread + specific_offset(modules, libc)))
		return -ENOENT;
	pid_t tid = memory_i32(
		memory, pthread + field_offset(modules, libc, "_thread_db_pthread_tid", PTHREAD_TID_OFFSET));
	return tid > TID_MAX ? -ENOENT : MAX(tid, 0);
}

/* The kernel wakes the joiner through a word in the other thread's record, and never as a private futex. That
 * word held the tid until glibc 2.43, so the tid is read from its own field. */
bool glibc_join(struct futex_wait *futex)
{
	struct snapshot *snapshot = futex->context->snapshot;
	uint64_t pthread = futex->process_private
	                           ? 0
	                           : glibc_thread_around(&snapshot->modules, futex->libc, futex->word);
	if (!pthread && !futex_is_in(futex, STRINGS("pthread_join", "join_np", "thrd_join")))
		return false;
	futex->wait->kind = WAIT_JOIN;
	if (memory_u32(futex->context->memory, futex->word) == futex->expected)
		wait_set_owner(futex->wait, snapshot_find(snapshot, glibc_thread_tid(&snapshot->modules,
		                                                                     futex->libc, pthread)));
	if (!futex->wait->owner)
		wait_doubt_owner(futex->thread,
		                 "the thread that it joins has just ended, or its record is not understood");
	return true;
}
