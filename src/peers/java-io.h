/* The JDK's objects for streams, sockets and processes. */
#pragma once

#include "hotspot/heap.h"

/* The descriptor of a socket or a channel, or under a stream and the readers and writers around it; or -1. */
int java_descriptor(struct vm *vm, uint64_t object);

/* The pid, as the JVM sees it, of a Process that the JDK started; or 0. */
pid_t java_process_pid(struct vm *vm, uint64_t object);

enum input_state {
	INPUT_UNKNOWN,
	INPUT_UNUSED,
	INPUT_UNFLUSHED,
	INPUT_SENT,
};
/* What has become of the stream that writes to such a process. */
enum input_state java_process_input(struct vm *vm, uint64_t process);
