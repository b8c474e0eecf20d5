/* The mutex that goes with a wait on a condition variable. */
#include "locks/describe.h"
#include "locks/glibc/decoders.h"
#include "locks/glibc/layout.h"
#include "stack/query.h"

#define STACK_SEARCHED_MAX KIB

/* In case the thread is cancelled, pthread_cond_wait keeps its two arguments side by side on the stack. */
static uint64_t find_mutex(struct wait_context *context, const struct snapshot_thread *thread)
{
	uint64_t start = thread->syscall.sp, end = start + STACK_SEARCHED_MAX, found = 0;
	FOREACH (frame, thread->stack) {
		if (!stack_frame_in_libc(frame)) {
			end = MIN(end, frame->base);
			break;
		}
	}
	for (uint64_t at = start; at < end; at += sizeof(uint64_t)) {
		struct glibc_cancel_buffer buffer;
		struct glibc_mutex mutex;
		/* The waiter stays among the mutex's users. */
		if (memory_read(context->memory, at, &buffer, sizeof(buffer)) < 0 ||
		    buffer.condvar != thread->wait.address || buffer.mutex == buffer.condvar ||
		    (buffer.private && buffer.private != FUTEX_SHARED) ||
		    memory_read(context->memory, buffer.mutex, &mutex, sizeof(mutex)) < 0 ||
		    mutex.kind & ~MUTEX_KNOWN_BITS || !mutex.users || mutex.users > TID_MAX)
			continue;
		if (found && found != buffer.mutex)
			return 0;
		found = buffer.mutex;
	}
	return found;
}

bool glibc_condvar_mutex(struct wait_context *context, const struct snapshot_thread *thread,
                         struct companion_mutex *ret)
{
	struct glibc_mutex mutex;
	uint64_t address = find_mutex(context, thread);
	if (!address || memory_read(context->memory, address, &mutex, sizeof(mutex)) < 0)
		return false;
	*ret = (struct companion_mutex){{WAIT_MUTEX, .address = address}, mutex.word != 0};
	wait_name_variable(context, &ret->mutex);
	wait_set_owner(&ret->mutex, mutex.owner > 0 ? snapshot_find(context->snapshot, mutex.owner) : NULL);
	return true;
}
