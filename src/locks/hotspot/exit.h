/* A JVM that waits to exit for a thread which ended without detaching from it. */
#pragma once

#include "locks/context.h"

struct blocked_exit {
	pid_t waiter;      /* in the target's pid namespace; 0 if the exit is not blocked */
	const char *ended; /* the name of one such thread, or NULL */
};

/* It needs no stacks. The snapshot must have a VM. */
struct blocked_exit find_blocked_exit(struct wait_context *context);
