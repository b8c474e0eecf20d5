/* Which descriptor or child process a thread waits for. These go by its stack and its system call, so its
 * wait need not have been decoded. */
#pragma once

#include "locks/context.h"

/* The one descriptor that it waits for, in the kernel or parked as a virtual thread; or -1. */
int awaited_descriptor(struct wait_context *context, const struct snapshot_thread *thread);

struct awaited_child {
	bool for_exit;    /* it waits for a child to end */
	pid_t inner_pid;  /* of that child as the JVM sees it, or 0 if any will do */
	uint64_t process; /* its java.lang.Process, or 0 */
	/* The child that is to end, or that has the other end of the awaited pipe, itself or through a
	 * descendant. NULL if there is none, and in a core file. */
	const struct relative *child;
};

struct awaited_child awaited_child(struct wait_context *context, const struct snapshot_thread *thread);
