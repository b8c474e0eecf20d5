#include "locks/futex-wait.h"

#include "base/text.h"
#include "paths/replay.h"
#include "stack/query.h"

#define LIBC_FRAMES_SIZE_MAX KIB

bool futex_is_in(const struct futex_wait *futex, const char *const *parts)
{
	for (const char *const *entry = futex->entries; *entry; entry++)
		if (contains_any(*entry, parts))
			return true;
	return false;
}

size_t libc_frame_count(const struct snapshot_thread *thread)
{
	size_t count = 0;
	FOREACH (frame, thread->stack) {
		const struct native_site *site = frame->native, *innermost = thread->stack.items[0].native;
		bool may_be_linked_in =
			site && site->module && site->module == innermost->module && !site->rule.state;
		if (!stack_frame_in_libc(frame) && !may_be_linked_in)
			break;
		count++;
	}
	return count;
}

uint64_t libc_frames_end(const struct snapshot_thread *thread)
{
	uint64_t end = thread->syscall.sp + LIBC_FRAMES_SIZE_MAX;
	size_t count = libc_frame_count(thread);
	return count < thread->stack.count ? MIN(end, stack_frame_base(thread, &thread->stack.items[count]))
	                                   : end;
}

uint64_t futex_passed_variable(const struct futex_wait *futex, const char *const *parts)
{
	const struct snapshot_thread *thread = futex->thread;
	size_t index = libc_frame_count(thread);
	const struct native_site *caller =
		index < thread->stack.count ? thread->stack.items[index].native : NULL;
	if (!caller || (futex->entries[0] && !contains_any(caller->callee, parts)))
		return 0;
	/* The caller of a function that a signal has interrupted does not tell what the handler asked for. */
	for (size_t i = 0; i < index; i++)
		if (thread->stack.items[i].native->signal_return)
			return 0;
	return replay_fixed_argument(&futex->context->for_holders, thread, index);
}
