/* A thread in futex(2) waits for whatever its C or C++ library has built on that. */
#include <linux/futex.h>

#include "base/text.h"
#include "locks/cxx-guard.h"
#include "locks/decoders.h"
#include "locks/describe.h"
#include "locks/libcs.h"
#include "locks/syscall.h"
#include "stack/query.h"

/* Without debug symbols libc's inner functions have no names, and an exported one that ends in a jump leaves
 * no frame. The call in its caller still names it. */
static void find_entries(struct futex_wait *futex)
{
	size_t count = 0;
	const struct stack_frame *outside = futex->thread->stack.items + libc_frame_count(futex->thread);
	FOREACH (frame, futex->thread->stack) {
		bool inside = frame < outside;
		if (inside && frame->native->signal_return)
			break;
		const char *name = inside ? stack_frame_symbol(frame)
		                          : stack_callee(futex->context->snapshot, frame->pc);
		if (name && count < FUTEX_ENTRIES_MAX)
			futex->entries[count++] = name;
		if (!inside)
			break;
	}
}

static void decode_libc_object(struct futex_wait *futex)
{
	const struct stack_frame *top = futex->thread->stack.items;
	const struct libc *libc = libc_slept_in(futex->context, futex->thread);
	if (!libc)
		libc_decode_unplaced_futex(futex);
	/* Code that calls syscall() has built a lock of its own. */
	if (!libc || streq(stack_frame_symbol(top), "syscall"))
		return;
	futex->libc = top->native->module;
	find_entries(futex);
	libc->decode_futex(futex);
}

static void decode_call(struct wait_context *context, struct snapshot_thread *thread)
{
	const uint64_t *arguments = thread->syscall.arguments;
	struct futex_wait futex = {
		.context = context,
		.thread = thread,
		.wait = &thread->wait,
		.word = arguments[0],
		.expected = arguments[2],
		.command = (int)arguments[1] & FUTEX_CMD_MASK,
		.process_private = arguments[1] & FUTEX_PRIVATE_FLAG,
	};
	thread->wait = (struct wait){.kind = WAIT_FUTEX, .address = futex.word, .timed = arguments[3] != 0};
	if (!cxx_static_guard(&futex))
		decode_libc_object(&futex);
}

/* Where the kernel refuses a mutex, older glibc pauses for good. Newer glibc sleeps on a dummy word instead,
 * and this makes the one look like the other. */
static bool pauses_for_mutex(struct wait_context *context, struct snapshot_thread *thread)
{
	const struct libc *libc =
		thread->state == 'S' && thread->syscall.number >= 0 ? libc_slept_in(context, thread) : NULL;
	if (!libc)
		return false;
	struct futex_wait futex = {context,
	                           thread,
	                           &thread->wait,
	                           .command = FUTEX_WAIT,
	                           .process_private = true,
	                           .libc = thread->stack.items[0].native->module};
	find_entries(&futex);
	if (!futex_is_in(&futex, STRINGS("pthread_mutex_lock")))
		return false;
	thread->wait = (struct wait){WAIT_FUTEX};
	libc->decode_futex(&futex);
	return true;
}

bool decode_futex(struct wait_context *context, struct snapshot_thread *thread)
{
	if (wait_system_call(thread)->role == SYSCALL_FUTEX)
		decode_call(context, thread);
	else if (!pauses_for_mutex(context, thread))
		return false;
	if (!thread->wait.object && thread->wait.kind != WAIT_JOIN)
		wait_name_variable(context, &thread->wait);
	thread->lock_identity = thread->wait.address;
	return true;
}
