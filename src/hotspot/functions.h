/* What a frame of HotSpot's own says of its thread. Each list has the starts of mangled names, across
 * versions, and ends with NULL. */
#pragma once

#include "base/macros.h"

extern const char *const vm_functions_reporting_error[], *const vm_functions_suspending[];
extern const char *const vm_functions_blocking_for_safepoint[], *const vm_functions_awaiting_operation[];
extern const char *const vm_functions_taking_own_lock[], *const vm_functions_handshaking[];
extern const char *const vm_functions_awaiting_critical_regions[], *const vm_functions_awaiting_zgc[];

bool vm_function_exits(const char *mangled);
/* Whether a failed check calls it on the way to the report. This takes the demangled name. */
bool vm_function_passes_on_error(const char *name);

/* These two take the demangled name as well. */
/* Whether the name alone shows that it is HotSpot's or its launcher's. */
bool vm_function_is_well_known(const char *name);
/* Whether it carries out a wait that Java code has asked for. */
bool vm_function_waits_for_java(const char *name);

/* Whether it is the library through which a Java debugger holds threads. */
bool vm_library_is_debug_agent(const char *path);

/* Why the JVM reports an error, in the words of an hs_err log, by the function that asked it to. */
extern const struct vm_error_cause {
	const char *function; /* NULL in the last row, which is for any other */
	const char *reason;
} vm_error_causes[];

/* Java methods: a virtual thread's outermost frame, and its innermost while its frames move to the heap. */
#define CONTINUATION_ENTER "jdk.internal.vm.Continuation.enter"
#define CONTINUATION_YIELD "jdk.internal.vm.Continuation.doYield"
/* Java methods that show why a virtual thread has parked. */
#define VIRTUAL_THREAD_SLEEP "java.lang.VirtualThread.sleepNanos"
#define VIRTUAL_THREAD_TIMED_PARK "java.lang.VirtualThread.parkNanos"
#define POLLER_POLL "sun.nio.ch.Poller.poll"
