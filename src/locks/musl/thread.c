#include "locks/musl/thread.h"

#include "base/text.h"
#include "locks/describe.h"
#include "locks/musl/decoders.h"
#include "locks/musl/layout.h"

/* The records form a ring. */
static bool is_pthread(struct memory *memory, uint64_t address)
{
	return address && memory_u64(memory, address) == address &&
	       memory_u64(memory, memory_u64(memory, address + MUSL_PTHREAD_NEXT_OFFSET) +
	                                  MUSL_PTHREAD_PREVIOUS_OFFSET) == address;
}

uint64_t musl_thread_around(struct modules *modules, struct module *libc, uint64_t field)
{
	uint64_t nearest = field - field % sizeof(uint64_t);
	for (uint64_t back = 0; back < MUSL_PTHREAD_SIZE_MAX; back += sizeof(uint64_t))
		if (is_pthread(&modules->target->recent.memory, nearest - back))
			return nearest - back;
	return 0;
}

pid_t musl_thread_tid(struct modules *modules, struct module *libc, uint64_t pthread)
{
	struct memory *memory = modules->target->memory;
	if (!is_pthread(memory, pthread))
		return -ENOENT;
	uint32_t tid = memory_u32(memory, pthread + MUSL_PTHREAD_TID_OFFSET);
	return tid > TID_MAX ? -ENOENT : (pid_t)tid;
}

bool musl_join(struct futex_wait *futex)
{
	struct memory *memory = futex->context->memory;
	uint64_t tid_field = futex->word - MUSL_STATE_AFTER_TID;
	if (!is_named_or_fits(futex, STRINGS("pthread_join", "join_np", "thrd_join"),
	                      is_pthread(memory, tid_field - MUSL_PTHREAD_TID_OFFSET)))
		return false;
	futex->wait->kind = WAIT_JOIN;
	if (futex->expected == MUSL_JOINABLE && memory_u32(memory, futex->word) == MUSL_JOINABLE)
		wait_set_owner(futex->wait,
		               snapshot_find(futex->context->snapshot, memory_i32(memory, tid_field)));
	if (!futex->wait->owner)
		wait_doubt_owner(futex->thread,
		                 "the thread that it joins is ending, or its record is not understood");
	return true;
}
