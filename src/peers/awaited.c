#include "peers/awaited.h"

#include <sys/wait.h>

#include "base/text.h"
#include "locks/syscall.h"
#include "peers/exit-futures.h"
#include "peers/java-io.h"
#include "stack/objects.h"

/* The JDK's methods that say what a thread waits for are among this many of its innermost Java frames. */
#define JDK_FRAMES_MAX 12

#define WAIT_FOR STRINGS("java.lang.ProcessImpl.waitFor", "java.lang.UNIXProcess.waitFor")
#define GETS_FUTURE STRINGS("java.util.concurrent.CompletableFuture$Signaller.block")
#define REAPS \
	STRINGS("java.lang.ProcessHandleImpl.waitForProcessExit", "java.lang.UNIXProcess.waitForProcessExit")

static bool is_inside(const struct snapshot_thread *thread, const char *const *methods)
{
	size_t depth = 0;
	FOREACH (frame, thread->model.frames) {
		if ((*frame)->kind != FRAME_JAVA)
			continue;
		if (starts_with_any((*frame)->function, methods))
			return true;
		if ((*frame)->origin == ORIGIN_APPLICATION || ++depth == JDK_FRAMES_MAX)
			break;
	}
	return false;
}

/* For a virtual thread that is pinned to its carrier. Compiled code keeps only the variables that it will use
 * again, so any of these classes may be the one that is left. */
static int parked_descriptor(struct vm *vm, const struct snapshot_thread *thread)
{
	static const char *const classes[] = {
		"sun.nio.ch.NioSocketImpl", "java.nio.channels.SelectableChannel", "java.io.FileDescriptor"};
	if (!vm || !is_inside(thread, STRINGS("sun.nio.ch.Poller.poll")) ||
	    is_inside(thread, STRINGS("sun.nio.ch.Poller.pollSelector")))
		return -1;
	for (size_t i = 0; i < ELEMENTS(classes); i++) {
		int fd = java_descriptor(vm,
		                         stack_find_object(vm, thread, STRINGS("sun.nio.ch."), classes[i]));
		if (fd >= 0)
			return fd;
	}
	return -1;
}

static int descriptor_in_wait(struct wait_context *context, const struct snapshot_thread *thread)
{
	const struct syscall_traits *call = wait_system_call(thread);
	const uint64_t *arguments = thread->syscall.arguments;
	if (thread->unmounted)
		return thread->virtual->request.node ? thread->virtual->request.fd : -1;
	if (call->wait != WAIT_IO || call->waits_for_no_peer)
		return -1;
	if (call->poll_list && (int)syscall_argument(arguments, call->fd_count) == 1)
		return memory_i32(context->memory, syscall_argument(arguments, call->poll_list));
	return call->fd ? (int)syscall_argument(arguments, call->fd) : -1;
}

int awaited_descriptor(struct wait_context *context, const struct snapshot_thread *thread)
{
	int fd = descriptor_in_wait(context, thread);
	return fd >= 0 ? fd : parked_descriptor(context->snapshot->vm, thread);
}

static bool awaits_exit_in_java(struct wait_context *context, const struct snapshot_thread *thread,
                                struct awaited_child *ret)
{
	struct vm *vm = context->snapshot->vm;
	if (!vm)
		return false;
	if (is_inside(thread, GETS_FUTURE)) {
		ret->inner_pid = exit_future_awaited(context, thread);
		return ret->inner_pid;
	}
	if (!is_inside(thread, WAIT_FOR))
		return false;
	ret->process = thread->java.waiting_monitor
	                       ? monitor_object(vm, thread->java.waiting_monitor)
	                       : stack_find_object(vm, thread, WAIT_FOR, "java.lang.Process");
	ret->inner_pid = java_process_pid(vm, ret->process);
	return ret->inner_pid;
}

static bool awaits_exit_in_call(const struct snapshot_thread *thread, struct awaited_child *ret)
{
	const struct syscall_traits *call = wait_system_call(thread);
	if (thread->unmounted || !call->child)
		return false;
	bool by_pid =
		!call->child_kind || syscall_argument(thread->syscall.arguments, call->child_kind) == P_PID;
	pid_t pid = (pid_t)syscall_argument(thread->syscall.arguments, call->child);
	ret->inner_pid = by_pid ? MAX(pid, 0) : 0;
	return true;
}

/* A wait for any child names one only if there is no other. */
static const struct relative *find_child(const struct offspring *offspring, pid_t inner_pid)
{
	const struct relative *found = NULL;
	FOREACH (member, offspring->members) {
		if ((*member)->parent || (inner_pid && (*member)->inner_pid != inner_pid))
			continue;
		if (found)
			return NULL;
		found = *member;
	}
	return found;
}

static const struct relative *child_behind_pipe(struct wait_context *context, int fd)
{
	const struct target *target = context->snapshot->target;
	struct channel pipe;
	/* The JVM's own standard streams lead to whoever started it. */
	if (fd <= STDERR_FILENO || !kernel_channel(target, fd, &pipe) || pipe.kind != CHANNEL_PIPE)
		return NULL;
	const struct relative *holder =
		offspring_holder_opposite(kernel_offspring(target, &context->kernel), &pipe);
	return holder ? holder->eldest : NULL;
}

struct awaited_child awaited_child(struct wait_context *context, const struct snapshot_thread *thread)
{
	struct awaited_child awaited = {0};
	/* The JDK has a thread of its own wait for each child, whether or not the program does. */
	if (is_inside(thread, REAPS))
		return awaited;
	awaited.for_exit =
		awaits_exit_in_java(context, thread, &awaited) || awaits_exit_in_call(thread, &awaited);
	if (awaited.for_exit)
		awaited.child = find_child(kernel_offspring(context->snapshot->target, &context->kernel),
		                           awaited.inner_pid);
	else
		awaited.child = child_behind_pipe(context, descriptor_in_wait(context, thread));
	return awaited;
}
