/* Waits that only the kernel knows of: I/O, sleep, children, file locks. */
#include "locks/syscall.h"

#include <limits.h>

#include "base/text.h"
#include "base/timespan.h"
#include "base/utf8.h"
#include "locks/decoders.h"
#include "locks/describe.h"
#include "stack/query.h"

const struct syscall_traits *wait_system_call(const struct snapshot_thread *thread)
{
	const struct syscall_traits *call = syscall_traits(thread->syscall.number);
	if (call->role != SYSCALL_RESTART)
		return call;
	/* Only these three are restarted that way, with their arguments unchanged. */
	if (stack_find_native(thread, STRINGS("poll", "__poll")))
		return syscall_named("poll");
	if (stack_find_native(thread, STRINGS("clock_nanosleep", "nanosleep", "__nanosleep")))
		return syscall_named("clock_nanosleep");
	return syscall_named("futex");
}

static uint64_t argument(const struct snapshot_thread *thread, enum syscall_argument which)
{
	return syscall_argument(thread->syscall.arguments, which);
}

static const char *describe_descriptor(struct wait_context *context, const struct snapshot_thread *thread,
                                       int fd)
{
	struct arena *arena = &context->snapshot->report->arena;
	const char *name = kernel_descriptor_name(context->snapshot->target, &context->kernel,
	                                          thread->model.tid, fd, arena);
	return name ?: arena_printf(arena, "descriptor %d", fd);
}

/* NULL if it waits for no one thing. */
static const char *describe_object(struct wait_context *context, const struct snapshot_thread *thread,
                                   const struct syscall_traits *call)
{
	struct arena *arena = &context->snapshot->report->arena;
	char path[PATH_MAX];
	if (call->fd)
		return describe_descriptor(context, thread, (int)argument(thread, call->fd));
	if (call->poll_list && (int)argument(thread, call->fd_count) == 1)
		return describe_descriptor(context, thread,
		                           memory_i32(context->memory, argument(thread, call->poll_list)));
	if (call->path &&
	    memory_string(context->memory, argument(thread, call->path), path, sizeof(path)) > 0)
		return utf8_repair_string(arena, path);
	if ((int)argument(thread, call->child) > 0)
		return arena_printf(arena, "process %d", (int)argument(thread, call->child));
	return NULL;
}

static void read_time_limit(struct wait_context *context, struct snapshot_thread *thread,
                            const struct syscall_traits *call)
{
	uint64_t limit = argument(thread, call->limit);
	int limit_ms = (int)argument(thread, call->limit_ms);
	if (limit) {
		thread->wait.timed = true;
		/* A timespec and a timeval both start with the seconds, which are enough. */
		thread->wait_limit_us = memory_u32(context->memory, limit) * SEC;
	} else if (call->limit_ms && limit_ms >= 0) {
		thread->wait.timed = true;
		thread->wait_limit_us = limit_ms * MSEC;
	}
}

static bool decode_known_call(struct wait_context *context, struct snapshot_thread *thread)
{
	const struct syscall_traits *call = wait_system_call(thread);
	if (call->role != SYSCALL_WAITS)
		return false;
	bool polls_nothing = call->fd_count && (int)argument(thread, call->fd_count) == 0;
	thread->wait.kind = polls_nothing ? WAIT_SLEEP : call->wait;
	thread->wait.object = describe_object(context, thread, call);
	read_time_limit(context, thread, call);
	return true;
}

static const char *wait_channel(struct wait_context *context, const struct snapshot_thread *thread)
{
	return kernel_wait_channel(context->snapshot->target, thread->model.tid,
	                           &context->snapshot->report->arena);
}

bool decode_system_call(struct wait_context *context, struct snapshot_thread *thread)
{
	if (decode_known_call(context, thread))
		return true;
	/* A thread that was stopped outside any call waits for nothing of its own. */
	if (thread->syscall.number < 0)
		return false;
	thread->wait = (struct wait){.kind = WAIT_KERNEL, .object = wait_channel(context, thread)};
	return true;
}

bool decode_kernel_sleep(struct wait_context *context, struct snapshot_thread *thread)
{
	if (thread->state != 'D')
		return false;
	decode_known_call(context, thread);
	const char *file = thread->wait.object, *channel = wait_channel(context, thread);
	thread->wait = (struct wait){.kind = WAIT_KERNEL, .object = file ?: channel};
	if (file && channel)
		thread->wait.object =
			arena_printf(&context->snapshot->report->arena, "%s (in %s)", file, channel);
	return true;
}

bool decode_file_lock(struct wait_context *context, struct snapshot_thread *thread)
{
	if (!syscall_locks_file(thread->syscall.number, thread->syscall.arguments))
		return false;
	int fd = (int)argument(thread, wait_system_call(thread)->fd);
	thread->wait =
		(struct wait){.kind = WAIT_FILE_LOCK, .object = describe_descriptor(context, thread, fd)};
	pid_t holder =
		kernel_file_lock_holder(context->snapshot->target, &context->kernel, thread->model.tid, fd);
	if (holder)
		wait_set_process_owner(context, &thread->wait, holder);
	else
		wait_doubt_owner(thread, "the kernel's list of locks names no process that holds it");
	return true;
}
