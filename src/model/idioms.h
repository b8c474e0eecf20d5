/* What a frame or a thread means, told by its name. */
#pragma once

#include "model/report.h"

/* Each has its patterns in idioms.c. */
enum idiom {
	/* Machinery between a caller and the code that it means to run. */
	IDIOM_LEFT_OUT_OF_FINGERPRINTS,
	IDIOM_GENERATED,     /* named at run time, so its name may differ in the next run */
	IDIOM_HIDDEN_BY_JDK, /* the JDK's own stack traces leave it out */
	IDIOM_CXX_LIBRARY,   /* the standard library's code, compiled into the application */
	IDIOM_CXX_EXTENSION, /* the same for the helpers that GNU's library adds */
	IDIOM_INSIDE_LIBC_WAIT,
	IDIOM_JAVA_LOCKING,
	IDIOM_PROGRAM_ENTRY,

	/* What the thread is. */
	IDIOM_WORKER,     /* of an executor whose workers share one queue */
	IDIOM_EVENT_LOOP, /* which has a queue of its own */
	IDIOM_CARRIES,    /* a virtual thread, just now */
	IDIOM_PINNED,     /* a virtual thread that waits without letting go of its carrier */

	/* Native methods that sleep in the kernel, while the JVM calls their thread RUNNABLE. */
	IDIOM_SLEEPS_IN_VM,
	IDIOM_SLEEPS_FOR_CHILD,
	IDIOM_SLEEPS_ON_SOCKET,
	IDIOM_SLEEPS_IN_IO,

	/* What the thread is doing. */
	IDIOM_AWAITS_TASK,
	IDIOM_AWAITS_ITEM,   /* of a queue */
	IDIOM_AWAITS_EVENT,  /* from outside: a connection, a ready channel, a changed file */
	IDIOM_AWAITS_RESULT, /* of a future or a latch */
	IDIOM_ADDS_ITEM,     /* to a queue that can be full */
	IDIOM_HANDS_OFF,     /* an item, with no time limit, to whoever comes to take it */
	IDIOM_LIBRARY_WAIT,  /* a library's own code inside one of those waits */
	IDIOM_JAVA_INPUT,    /* it reads a stream or a socket, or accepts a connection */
	IDIOM_OBJECT_WAIT,
	IDIOM_JAVA_JOIN,
	IDIOM_JAVA_EXIT,
	IDIOM_PYTHON_INTERPRETER,
	IDIOM_VM_PERIODIC_TASKS,
};

bool frame_is(const struct frame *frame, enum idiom idiom);

/* The thread's innermost such frame, or NULL. */
const struct frame *thread_find_frame(const struct thread *thread, enum idiom idiom);

bool thread_runs_periodic_tasks(const struct thread *thread);
/* Such a thread lives for as long as a Java debugger is connected. */
bool thread_serves_debugger(const struct thread *thread);
#define EXIT_WAITER_NAME "DestroyJavaVM"
/* It has this name from when `main` returns until the last non-daemon thread has ended. */
bool thread_awaits_end_of_jvm(const struct thread *thread);
