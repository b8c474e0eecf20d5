/* The locks that musl keeps for itself: those of stdio and malloc, and any other. */
#include <linux/futex.h>

#include "locks/allocator.h"
#include "locks/musl/decoders.h"
#include "locks/musl/layout.h"
#include "locks/owner-tid.h"

static const char *name_stream(struct futex_wait *futex)
{
	static const char *const streams[][2] = {
		{"stdin", "stdio lock of stdin"},
		{"stdout", "stdio lock of stdout"},
		{"stderr", "stdio lock of stderr"},
	};
	for (size_t i = 0; i < ELEMENTS(streams); i++) {
		uint64_t variable =
			module_address_of(&futex->context->snapshot->modules, futex->libc, streams[i][0]);
		if (memory_u64(futex->context->memory, variable) + MUSL_FILE_LOCK_OFFSET == futex->word)
			return streams[i][1];
	}
	return "stdio lock";
}

bool musl_stdio_lock(struct futex_wait *futex)
{
	if ((futex->expected & ~FUTEX_TID_MASK) != MUSL_STDIO_WANTED ||
	    (futex->expected & FUTEX_TID_MASK) > TID_MAX)
		return false;
	futex->wait->kind = WAIT_MUTEX;
	futex->wait->object = name_stream(futex);
	uint32_t word = memory_u32(futex->context->memory, futex->word);
	/* A thread that ends takes its tid out of the streams that it has locked, and leaves them locked. */
	if (word == MUSL_STDIO_WANTED)
		futex->wait->owner_state = OWNER_ENDED;
	else
		futex_set_other_owner(futex, word & FUTEX_TID_MASK);
	return true;
}

/* Its word has the top bit while it is held, and counts the threads that want it. */
bool musl_internal_lock(struct futex_wait *futex)
{
	if (!futex->entries[0] || !(futex->expected & MUSL_WANTED))
		return false;
	futex->wait->kind = WAIT_MUTEX;
	allocator_lock(futex);
	return true;
}
