#include "locks/allocator.h"

#include "base/text.h"
#include "locks/inferred.h"
#include "stack/query.h"

static bool is_allocator_function(const char *name)
{
	name = starts_with(name, "__libc_") ?: name;
	return equals_any(name, STRINGS("malloc", "calloc", "realloc", "free", "cfree", "memalign",
	                                "posix_memalign", "aligned_alloc", "valloc", "malloc_trim",
	                                "malloc_stats", "malloc_info", "mallinfo", "mallinfo2", "mallopt"));
}

/* The function that sleeps on an allocator's lock may have no name, but it has only one system call. */
static bool sleeps_on_same_kind(const struct futex_wait *futex, const struct snapshot_thread *thread)
{
	return thread->stack.items[0].pc == futex->thread->stack.items[0].pc;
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
	if (inner > thread->stack.items)
		return true;
	return thread->syscall.number >= 0 && !sleeps_on_same_kind(futex, thread);
}

bool allocator_lock(struct futex_wait *futex)
{
	bool allocating = false;
	for (const char *const *entry = futex->entries; *entry; entry++)
		allocating |= is_allocator_function(*entry);
	if (!allocating)
		return false;
	futex->wait->kind = WAIT_MUTEX;
	futex->wait->object = "malloc arena lock";
	infer_owner(futex, is_held_up_in_allocator);
	return true;
}
