/* Questions about a thread's stack. Symbols here are mangled. */
#pragma once

#include "model/idioms.h"
#include "stack/snapshot.h"

static inline const char *stack_frame_symbol(const struct stack_frame *frame)
{
	return frame->native ? frame->native->symbol.name : NULL;
}

static inline bool stack_frame_in_libc(const struct stack_frame *frame)
{
	return frame->native && frame->native->is_libc;
}

static inline bool stack_frame_in_application(const struct stack_frame *frame)
{
	return frame->native && frame->native->module && frame->native->module->origin == ORIGIN_APPLICATION;
}

/* The first frame, before any Java frame, whose symbol starts with one of the prefixes. */
const struct stack_frame *stack_find_native(const struct snapshot_thread *thread,
                                            const char *const *prefixes);

/* The first frame that is not the system's, or NULL. */
const struct stack_frame *stack_first_outside_system(const struct snapshot_thread *thread);

/* How many of the innermost frames, all native, lie in a call of a function whose name has one of the parts.
 * A function that ends in a jump leaves no frame, and is known by its caller. `parts` may be NULL. */
size_t stack_depth_of_call(const struct snapshot_thread *thread, const char *const *parts);

/* Whether one of the innermost `depth` Java frames is such a method of the JDK's. */
bool stack_has_java(const struct snapshot_thread *thread, size_t depth, enum idiom idiom);

/* The name of the function whose call returns there, which a tail call may have left no frame of. */
const char *stack_callee(struct snapshot *snapshot, uint64_t return_address);

/* Whether that value is among the words of a native frame. */
bool stack_frame_holds(struct snapshot *snapshot, const struct snapshot_thread *thread,
                       const struct stack_frame *frame, uint64_t value);

/* Whether it is in a library that Java called, and not in the JVM or the JDK. */
bool stack_in_foreign_call(const struct snapshot_thread *thread);
bool stack_is_exiting(const struct snapshot_thread *thread);
/* Whether a Java debugger has suspended it. */
bool stack_is_suspended(const struct snapshot_thread *thread);
