/* Which threads have a child's Process or one of its streams at hand, and so may come to serve its pipe. */
#pragma once

#include "peers/awaited.h"

/* What was found in a thread's variables, or in the fields of the objects there. */
struct holding {
	bool stream, process;
	pid_t newest; /* the highest tid of those that have the Process; only from others_hold */
};

/* A stream is known by its descriptor `fd`. This leaves out the threads that wait for that same child. */
struct holding others_hold(struct wait_context *context, const struct relative *child, int fd);

/* What the thread has in its variables, and what it has where other threads could get at it. */
struct holding thread_holds_in_variables(struct wait_context *context, const struct snapshot_thread *thread,
                                         const struct relative *child, int fd);
struct holding thread_holds_in_fields(struct wait_context *context, const struct snapshot_thread *thread,
                                      const struct relative *child, int fd);

/* Whether any object in its variables, or in their fields, leads to that descriptor. */
bool thread_holds_descriptor(struct wait_context *context, const struct snapshot_thread *thread, int fd);
