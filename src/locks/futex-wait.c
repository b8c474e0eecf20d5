#include "locks/futex-wait.h"

#include "base/text.h"
#include "stack/query.h"

#define LIBC_FRAMES_SIZE_MAX KIB

bool futex_is_in(const struct futex_wait *futex, const char *const *parts)
{
	for (const char *const *entry = futex->entries; *entry; entry++)
		if (contains_any(*entry, parts))
			return true;
	return false;
}

uint64_t libc_frames_end(const struct snapshot_thread *thread)
{
	uint64_t end = thread->syscall.sp + LIBC_FRAMES_SIZE_MAX;
	FOREACH (frame, thread->stack)
		if (!stack_frame_in_libc(frame))
			return MIN(end, frame->base);
	return end;
}
