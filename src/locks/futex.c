#include "locks/futex.h"

#include <linux/futex.h>
#include <sys/syscall.h>

#include "base/text.h"
#include "stack/query.h"

/* Those that a function's name identifies come before those told by their layout alone. */
static futex_decoder *const glibc_decoders[] = {
	glibc_rwlock,        glibc_barrier,   glibc_stdio_lock, glibc_malloc_lock,
	glibc_internal_lock, glibc_mutex,     glibc_condvar,    glibc_broken_mutex,
	glibc_join,          glibc_semaphore, glibc_once,
};

bool futex_is_in(const struct futex_wait *futex, const char *const *parts)
{
	for (const char *const *entry = futex->entries; *entry; entry++)
		if (contains_any(*entry, parts))
			return true;
	return false;
}

/* Without debug symbols libc's inner functions have no names, and an exported one that ends in a jump leaves
 * no frame. The call in its caller still names it. */
static void find_entries(struct futex_wait *futex)
{
	size_t count = 0;
	FOREACH (frame, futex->thread->stack) {
		bool inside = stack_frame_in_libc(frame);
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

static bool decode_glibc(struct futex_wait *futex)
{
	const struct stack_frame *top = futex->thread->stack.items;
	if (!futex->thread->stack.count || !stack_frame_in_libc(top) ||
	    streq(stack_frame_symbol(top), "syscall") ||
	    contains(path_basename(top->native->module->path), "musl"))
		return false;

	futex->libc = top->native->module;
	find_entries(futex);
	for (size_t i = 0; i < ELEMENTS(glibc_decoders); i++)
		if (glibc_decoders[i](futex))
			return true;
	return false;
}

bool decode_futex(struct wait_context *context, struct snapshot_thread *thread)
{
	if (wait_system_call(thread) != SYS_futex)
		return false;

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
		decode_glibc(&futex);
	if (!thread->wait.object && thread->wait.kind != WAIT_JOIN)
		wait_name_variable(context, &thread->wait);
	thread->lock_identity = thread->wait.address;
	return true;
}
