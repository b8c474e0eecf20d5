/* A thread's Java calls one by one, inlined ones included. A library's are told by a part of their names,
 * since it may have been moved to another package. */
#pragma once

#include "stack/snapshot.h"

struct java_call {
	const struct snapshot_thread *thread;
	const struct stack_frame *frame;
	size_t index; /* among the frame's calls */
	const struct frame *model;
};

/* Steps outwards. A zeroed call comes before the innermost. */
bool java_call_next(const struct snapshot_thread *thread, struct java_call *call);

/* The name of the innermost function that is not the JDK's, or NULL. */
const char *innermost_library_call(const struct snapshot_thread *thread);

bool stack_has_call(const struct snapshot_thread *thread, const char *const *parts);
