/* The locks that glibc keeps for itself: those of stdio and malloc, and any other. */
#include <linux/futex.h>
#include <stddef.h>

#include "base/text.h"
#include "locks/allocator.h"
#include "locks/glibc/decoders.h"
#include "locks/glibc/layout.h"
#include "locks/glibc/thread.h"
#include "locks/glibc/version.h"
#include "locks/owner-tid.h"
#include "model/origin.h"

/* The function that sleeps on them is exported only since 2.34. Until then the threads had a library of their
 * own, so the main one slept on nothing else. */
static bool is_private_lock(const struct futex_wait *futex)
{
	const unsigned libraries_merged_in = 34;
	return futex->command == FUTEX_WAIT && futex->expected == CONTENDED &&
	       (futex_is_in(futex, STRINGS("lll_lock_wait_private")) ||
	        (module_is_main_libc(futex->libc->path) &&
	         glibc_is_before(futex->context, libraries_merged_in)));
}

bool glibc_stdio_lock(struct futex_wait *futex)
{
	struct modules *modules = &futex->context->snapshot->modules;
	struct memory *memory = futex->context->memory;
	if (!is_private_lock(futex))
		return false;
	uint64_t owner = memory_u64(memory, futex->word + offsetof(struct glibc_stdio_lock, owner));
	pid_t tid = glibc_thread_tid(modules, futex->libc, owner);
	if (tid < 0)
		return false;

	static const char *const streams[][2] = {
		{"_IO_2_1_stdin_", "stdio lock of stdin"},
		{"_IO_2_1_stdout_", "stdio lock of stdout"},
		{"_IO_2_1_stderr_", "stdio lock of stderr"},
	};
	futex->wait->kind = WAIT_MUTEX;
	futex->wait->object = "stdio lock";
	for (size_t i = 0; i < ELEMENTS(streams); i++)
		if (memory_u64(memory, module_export(modules, futex->libc, streams[i][0]) +
		                               FILE_LOCK_OFFSET) == futex->word)
			futex->wait->object = streams[i][1];
	futex_set_owner(futex, tid);
	/* The kernel clears the field when the thread ends. */
	if (tid == 0)
		futex->wait->owner_state = OWNER_ENDED;
	return true;
}

bool glibc_malloc_lock(struct futex_wait *futex)
{
	return is_private_lock(futex) && allocator_lock(futex);
}

bool glibc_internal_lock(struct futex_wait *futex)
{
	if (!is_private_lock(futex))
		return false;
	futex->wait->kind = WAIT_MUTEX;
	return true;
}
