/* Threads that wait for the future of Process.onExit, or for one that depends on it. */
#pragma once

#include "locks/context.h"

/* The pid, as the JVM sees it, of the process for whose end the thread waits in that way; or 0. */
pid_t exit_future_awaited(struct wait_context *context, const struct snapshot_thread *thread);
