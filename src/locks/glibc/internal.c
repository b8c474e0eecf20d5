/* The locks that glibc keeps for itself: those of stdio and malloc, and any other. */
#include <linux/futex.h>
#include <stddef.h>

#include "base/text.h"
#include "locks/glibc/decoders.h"
#include "locks/glibc/layout.h"
#include "locks/glibc/thread.h"
#include "locks/inferred.h"
#include "locks/owner-tid.h"
#include "stack/query.h"

/* These have no owner field. */
static bool is_private_lock(const struct futex_wait *futex)
{
	return futex->command == FUTEX_WAIT && futex->expected == CONTENDED &&
	       futex_is_in(futex, STRINGS("lll_lock_wait_private"));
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

static bool is_allocator_function(const char *name)
{
	name = starts_with(name, "__libc_") ?: name;
	return equals_any(name, STRINGS("malloc", "calloc", "realloc", "free", "cfree", "memalign",
	                                "posix_memalign", "aligned_alloc", "valloc", "malloc_trim",
	                                "malloc_stats", "malloc_info", "mallinfo", "mallinfo2", "mallopt"));
}

/* A thread is in the allocator for long only if a signal caught it there, or if it is blocked there on
 * something other than an allocator lock. */
static bool is_held_up_in_allocator(struct futex_wait *futex, const struct snapshot_thread *thread,
                                    const struct stack_frame *frame)
{
	if (!stack_frame_in_libc(frame) || !is_allocator_function(stack_frame_symbol(frame)))
		return false;
	const struct stack_frame *inner = frame;
	while (inner > thread->stack.items && stack_frame_in_libc(inner - 1) &&
	       !inner[-1].native->signal_return)
		inner--;
	if (contains(stack_frame_symbol(inner), "lll_lock_wait"))
		return false;
	return inner > thread->stack.items || thread->syscall.number >= 0;
}

bool glibc_malloc_lock(struct futex_wait *futex)
{
	bool allocating = false;
	for (const char *const *entry = futex->entries; *entry; entry++)
		allocating |= is_allocator_function(*entry);
	if (!allocating || !is_private_lock(futex))
		return false;
	futex->wait->kind = WAIT_MUTEX;
	futex->wait->object = "malloc arena lock";
	infer_owner(futex, is_held_up_in_allocator);
	return true;
}

bool glibc_internal_lock(struct futex_wait *futex)
{
	if (!is_private_lock(futex))
		return false;
	futex->wait->kind = WAIT_MUTEX;
	return true;
}
