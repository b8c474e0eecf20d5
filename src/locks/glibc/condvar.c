/* Condition variables, and the mutex that goes with a wait on one. */
#include <stddef.h>

#include "base/text.h"
#include "locks/describe.h"
#include "locks/glibc/decoders.h"
#include "locks/glibc/layout.h"
#include "locks/glibc/version.h"
#include "locks/owner-tid.h"

/* A waiter stays among the mutex's users. */
static bool read_used_mutex(struct wait_context *context, uint64_t address, struct glibc_mutex *ret)
{
	return memory_read(context->memory, address, ret, sizeof(*ret)) >= 0 &&
	       !(ret->kind & ~MUTEX_KNOWN_BITS) && ret->users && ret->users <= TID_MAX;
}

/* In case the thread is cancelled, pthread_cond_wait keeps its two arguments side by side on the stack. */
static uint64_t mutex_on_stack(struct wait_context *context, const struct snapshot_thread *thread,
                               uint64_t condvar)
{
	uint64_t found = 0, end = libc_frames_end(thread);
	for (uint64_t at = thread->syscall.sp; at < end; at += sizeof(uint64_t)) {
		struct glibc_cancel_buffer buffer;
		if (memory_read(context->memory, at, &buffer, sizeof(buffer)) < 0 ||
		    buffer.condvar != condvar || buffer.mutex == buffer.condvar ||
		    (buffer.private && buffer.private != FUTEX_SHARED) ||
		    !read_used_mutex(context, buffer.mutex, &(struct glibc_mutex){0}))
			continue;
		if (found && found != buffer.mutex)
			return 0;
		found = buffer.mutex;
	}
	return found;
}

/* The version does not settle it, but any waiter's arguments do. */
static uint64_t offset_of_words(struct futex_wait *futex, uint64_t words)
{
	const uint64_t usual = offsetof(struct glibc_condvar, words), moved = CONDVAR_MOVED_WORDS_OFFSET;
	uint64_t *offset;
	RECALL(futex->context, "glibc's condition variables", 1, offset);
	if (*offset)
		return *offset;
	if (mutex_on_stack(futex->context, futex->thread, words - moved))
		*offset = moved;
	else if (mutex_on_stack(futex->context, futex->thread, words - usual))
		*offset = usual;
	return *offset ?: glibc_is_before(futex->context, CONDVAR_WORDS_MOVED_IN) ? usual : moved;
}

/* A broadcast has the kernel move the waiters over to the mutex, while their calls still name the old word.
 */
static void read_old_condvar(struct futex_wait *futex)
{
	struct glibc_old_condvar condvar;
	struct glibc_mutex mutex;
	if (memory_read(futex->context->memory, futex->wait->address, &condvar, sizeof(condvar)) < 0)
		return;
	bool is_signalled = futex->word != futex->wait->address && !condvar.guard &&
	                    condvar.waits_signalled == condvar.waits_begun && condvar.word != futex->expected;
	if (!is_signalled || !read_used_mutex(futex->context, condvar.mutex, &mutex) || !mutex.word) {
		futex->thread->wait_turn = condvar.waits_begun;
		return;
	}
	*futex->wait = (struct wait){WAIT_MUTEX, .address = condvar.mutex};
	futex->word = condvar.mutex;
	futex_set_other_owner(futex, mutex.owner);
}

bool glibc_condvar(struct futex_wait *futex)
{
	if (!futex_is_in(futex, STRINGS("pthread_cond_", "cnd_wait", "cnd_timedwait")))
		return false;
	uint64_t words = futex->word - futex->word % sizeof(uint64_t);
	futex->wait->kind = WAIT_CONDVAR;
	if (glibc_is_before(futex->context, REWRITTEN_IN)) {
		futex->wait->address = words;
		read_old_condvar(futex);
		return true;
	}
	/* A thread that signals or destroys it sleeps on an earlier field. */
	uint64_t variable = modules_symbol_at(&futex->context->snapshot->modules, futex->word).address;
	uint64_t offset = offset_of_words(futex, words);
	futex->wait->address = MAX(words - offset, variable);
	futex->thread->wait_turn = memory_u64(
		futex->context->memory, futex->wait->address + offsetof(struct glibc_condvar, waits_begun));
	return true;
}

bool glibc_condvar_mutex(struct wait_context *context, const struct snapshot_thread *thread,
                         struct companion_mutex *ret)
{
	uint64_t condvar = thread->wait.address;
	uint64_t address =
		glibc_is_before(context, REWRITTEN_IN)
			? memory_u64(context->memory, condvar + offsetof(struct glibc_old_condvar, mutex))
			: mutex_on_stack(context, thread, condvar);
	struct glibc_mutex mutex;
	if (!read_used_mutex(context, address, &mutex))
		return false;
	*ret = (struct companion_mutex){{WAIT_MUTEX, .address = address}, mutex.word != 0};
	wait_name_variable(context, &ret->mutex);
	wait_set_owner(&ret->mutex, mutex.owner > 0 ? snapshot_find(context->snapshot, mutex.owner) : NULL);
	return true;
}
