#include "locks/glibc/thread.h"

#include "base/text.h"
#include "locks/describe.h"
#include "locks/glibc/decoders.h"
#include "locks/glibc/layout.h"

/* A thread's control block has its own address as its first and third words. */
static bool is_pthread(struct memory *memory, uint64_t address)
{
	return address && memory_u64(memory, address) == address &&
	       memory_u64(memory, address + PTHREAD_SELF_OFFSET) == address;
}

uint64_t glibc_thread_around(struct memory *memory, uint64_t field)
{
	uint64_t nearest = field - field % PTHREAD_ALIGNMENT;
	for (uint64_t back = 0; back < PTHREAD_SIZE; back += PTHREAD_ALIGNMENT)
		if (is_pthread(memory, nearest - back))
			return nearest - back;
	return 0;
}

pid_t glibc_thread_tid(struct modules *modules, struct module *libc, uint64_t pthread)
{
	struct memory *memory = modules->target->memory;
	if (!libc || !is_pthread(memory, pthread))
		return -ENOENT;
	/* For debuggers, glibc describes the field as a size, a count and an offset. */
	uint64_t description = module_export(modules, libc, "_thread_db_pthread_tid");
	uint64_t offset = memory_u32(memory, description + 2 * sizeof(uint32_t)) ?: PTHREAD_TID_OFFSET;
	pid_t tid = memory_i32(memory, pthread + offset);
	return tid > TID_MAX ? -ENOENT : MAX(tid, 0);
}

/* The kernel wakes the joiner through a word in the other thread's record, and never as a private futex. That
 * word held the tid until glibc 2.43, so the tid is read from its own field. */
bool glibc_join(struct futex_wait *futex)
{
	struct snapshot *snapshot = futex->context->snapshot;
	uint64_t pthread =
		futex->process_private ? 0 : glibc_thread_around(futex->context->memory, futex->word);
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
