/* What the stack of a thread that crashed shows it to have been doing. */
#pragma once

#include "model/report.h"

/* The frames from the one that crashed outwards, without those of a signal handler. */
struct crashed_stack {
	const struct thread *thread;
	size_t first;
	const struct frame *const *items;
	size_t count;
	bool lacks_top; /* a log has lost the innermost frames */
};

struct crashed_stack crashed_stack(const struct report *report, const struct finding *finding);

/* The leading frames are the platform's at the top, and the first of the application's. Returns the first of
 * their functions that has one of the prefixes. */
const char *crashed_in_function(const struct crashed_stack *stack, const char *const *prefixes);
/* The same for a function that locks or unlocks. */
const char *crashed_in_lock(const struct crashed_stack *stack);
/* The function that was releasing an object, or NULL. */
const struct frame *crashed_in_release(const struct crashed_stack *stack);
bool crashed_in_compiler(const struct crashed_stack *stack);
/* In the native code that reads a jar's directory from a mapping of the file. */
bool crashed_in_jar(const struct crashed_stack *stack);

struct library_load {
	const char *module; /* the outermost that had begun to run; NULL if none shows */
	const char *stage;  /* "a constructor" or "JNI_OnLoad", if the loader itself called that module */
};
bool crashed_in_load(const struct crashed_stack *stack, struct library_load *ret);

/* The first Java frame after `callee`, or from the top for NULL. The application's own call if there is one,
 * since System.loadLibrary or Unsafe says little. */
const struct frame *crashed_java_caller(const struct crashed_stack *stack, const struct frame *callee);
bool crashed_through_module(const struct crashed_stack *stack, const char *const *prefixes);

/* Also for the logs of other systems, whose modules have no origin. */
bool frame_is_in_vm(const struct frame *frame);
