/* Waits that only the kernel knows of: I/O, sleep, children, file locks. */
#include <fcntl.h>
#include <limits.h>
#include <sys/syscall.h>

#include "base/text.h"
#include "base/timespan.h"
#include "base/utf8.h"
#include "locks/decoders.h"
#include "proc/file-locks.h"
#include "stack/query.h"

#define NONE (-1)

static const struct call {
	long number;
	enum wait_kind kind;
	int fd;      /* which argument is a descriptor */
	int timeout; /* which argument is a pointer to a time limit */
} calls[] = {
	{SYS_read, WAIT_IO, 0, NONE},
	{SYS_readv, WAIT_IO, 0, NONE},
	{SYS_pread64, WAIT_IO, 0, NONE},
	{SYS_preadv, WAIT_IO, 0, NONE},
	{SYS_preadv2, WAIT_IO, 0, NONE},
	{SYS_write, WAIT_IO, 0, NONE},
	{SYS_writev, WAIT_IO, 0, NONE},
	{SYS_pwrite64, WAIT_IO, 0, NONE},
	{SYS_pwritev, WAIT_IO, 0, NONE},
	{SYS_pwritev2, WAIT_IO, 0, NONE},
	{SYS_recvfrom, WAIT_IO, 0, NONE},
	{SYS_recvmsg, WAIT_IO, 0, NONE},
	{SYS_recvmmsg, WAIT_IO, 0, 4},
	{SYS_sendto, WAIT_IO, 0, NONE},
	{SYS_sendmsg, WAIT_IO, 0, NONE},
	{SYS_sendmmsg, WAIT_IO, 0, NONE},
	{SYS_sendfile, WAIT_IO, 0, NONE},
	{SYS_splice, WAIT_IO, 0, NONE},
	{SYS_accept, WAIT_IO, 0, NONE},
	{SYS_accept4, WAIT_IO, 0, NONE},
	{SYS_connect, WAIT_IO, 0, NONE},
	{SYS_ioctl, WAIT_IO, 0, NONE},
	{SYS_fsync, WAIT_IO, 0, NONE},
	{SYS_fdatasync, WAIT_IO, 0, NONE},
	{SYS_io_uring_enter, WAIT_IO, 0, NONE},
	{SYS_epoll_wait, WAIT_IO, 0, NONE},
	{SYS_epoll_pwait, WAIT_IO, 0, NONE},
	{SYS_epoll_pwait2, WAIT_IO, 0, 3},
	{SYS_mq_timedreceive, WAIT_IO, 0, 4},
	{SYS_mq_timedsend, WAIT_IO, 0, 4},
	{SYS_open, WAIT_IO, NONE, NONE},
	{SYS_openat, WAIT_IO, NONE, NONE},
	{SYS_poll, WAIT_IO, NONE, NONE},
	{SYS_ppoll, WAIT_IO, NONE, 2},
	{SYS_select, WAIT_IO, NONE, 4},
	{SYS_pselect6, WAIT_IO, NONE, 4},
	{SYS_io_getevents, WAIT_IO, NONE, 4},
	{SYS_io_pgetevents, WAIT_IO, NONE, 4},
	{SYS_msgrcv, WAIT_IO, NONE, NONE},
	{SYS_msgsnd, WAIT_IO, NONE, NONE},
	{SYS_nanosleep, WAIT_SLEEP, NONE, 0},
	{SYS_clock_nanosleep, WAIT_SLEEP, NONE, 2},
	{SYS_pause, WAIT_SLEEP, NONE, NONE},
	{SYS_rt_sigsuspend, WAIT_SLEEP, NONE, NONE},
	{SYS_rt_sigtimedwait, WAIT_SLEEP, NONE, 2},
	{SYS_wait4, WAIT_CHILD, NONE, NONE},
	{SYS_waitid, WAIT_CHILD, NONE, NONE},
	{SYS_vfork, WAIT_CHILD, NONE, NONE},
	{SYS_semop, WAIT_SEMAPHORE, NONE, NONE},
	{SYS_semtimedop, WAIT_SEMAPHORE, NONE, 3},
};

long wait_system_call(const struct snapshot_thread *thread)
{
	if (thread->syscall.number != SYS_restart_syscall)
		return thread->syscall.number;
	/* Only these three are restarted that way, with their arguments unchanged. */
	if (stack_find_native(thread, STRINGS("poll", "__poll")))
		return SYS_poll;
	return stack_find_native(thread, STRINGS("clock_nanosleep", "nanosleep", "__nanosleep"))
	               ? SYS_clock_nanosleep
	               : SYS_futex;
}

const char *wait_describe_descriptor(struct wait_context *context, const struct snapshot_thread *thread,
                                     int fd)
{
	const struct target *target = context->snapshot->target;
	char name[32], link[PATH_MAX];
	snprintf(name, sizeof(name), "fd/%d", fd);
	if (!target_is_live(target) ||
	    task_read_link(target->proc_fd, thread->model.tid, name, link, sizeof(link)) < 0)
		return arena_printf(&context->snapshot->report->arena, "descriptor %d", fd);

	const char *inode = starts_with(link, "socket:[");
	const char *peer = inode ? socket_names_get(&context->sockets, target->proc_fd, target->live_tid,
	                                            strtoull(inode, NULL, 10))
	                         : NULL;
	return utf8_repair_string(&context->snapshot->report->arena, peer ?: link);
}

/* What the table cannot say: limits in milliseconds, and objects that are not a plain descriptor. */
static void describe_special(struct wait_context *context, struct snapshot_thread *thread, long number)
{
	const uint64_t *arguments = thread->syscall.arguments;
	struct wait *wait = &thread->wait;
	char path[PATH_MAX];
	bool polls = number == SYS_poll || number == SYS_ppoll;

	if (number == SYS_poll || number == SYS_epoll_wait || number == SYS_epoll_pwait) {
		int limit_ms = (int)arguments[number == SYS_poll ? 2 : 3];
		wait->timed = limit_ms >= 0;
		thread->wait_limit_us = MAX(limit_ms, 0) * MSEC;
	}
	if ((polls && (uint32_t)arguments[1] == 0) ||
	    ((number == SYS_select || number == SYS_pselect6) && (int)arguments[0] == 0))
		wait->kind = WAIT_SLEEP;
	else if (polls && (uint32_t)arguments[1] == 1)
		wait->object =
			wait_describe_descriptor(context, thread, memory_i32(context->memory, arguments[0]));
	else if ((number == SYS_open || number == SYS_openat) &&
	         memory_string(context->memory, arguments[number == SYS_openat], path, sizeof(path)) > 0)
		wait->object = utf8_repair_string(&context->snapshot->report->arena, path);
	else if (wait->kind == WAIT_CHILD && number != SYS_vfork && (int)arguments[number == SYS_waitid] > 0)
		wait->object = arena_printf(&context->snapshot->report->arena, "process %d",
		                            (int)arguments[number == SYS_waitid]);
}

static bool decode_known_call(struct wait_context *context, struct snapshot_thread *thread)
{
	long number = wait_system_call(thread);
	const uint64_t *arguments = thread->syscall.arguments;
	for (const struct call *call = calls; call < calls + ELEMENTS(calls); call++) {
		if (call->number != number)
			continue;
		thread->wait.kind = call->kind;
		thread->wait.timed = call->timeout != NONE && arguments[call->timeout];
		/* A timespec and a timeval both start with the seconds, which are enough. */
		if (thread->wait.timed)
			thread->wait_limit_us = memory_u32(context->memory, arguments[call->timeout]) * SEC;
		if (call->fd != NONE)
			thread->wait.object =
				wait_describe_descriptor(context, thread, (int)arguments[call->fd]);
		describe_special(context, thread, number);
		return true;
	}
	return false;
}

/* The kernel function that it sleeps in, or NULL. */
static const char *wait_channel(struct wait_context *context, const struct snapshot_thread *thread)
{
	char name[128];
	if (task_read_file(context->snapshot->target->proc_fd, thread->model.tid, "wchan", name,
	                   sizeof(name)) <= 0 ||
	    streq(name, "0"))
		return NULL;
	return utf8_repair_string(&context->snapshot->report->arena, name);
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
	const struct target *target = context->snapshot->target;
	int fd = (int)thread->syscall.arguments[0], command = (int)thread->syscall.arguments[1];
	if (thread->syscall.number != SYS_flock &&
	    !(thread->syscall.number == SYS_fcntl && (command == F_SETLKW || command == F_OFD_SETLKW)))
		return false;

	thread->wait = (struct wait){.kind = WAIT_FILE_LOCK,
	                             .object = wait_describe_descriptor(context, thread, fd)};
	pid_t holder = target_is_live(target)
	                       ? file_lock_holder(target->proc_fd, target->pid, thread->model.tid, fd)
	                       : 0;
	if (holder > 0)
		wait_set_process_owner(context, &thread->wait, holder);
	return true;
}
