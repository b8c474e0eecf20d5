/* Has the kernel copy a running thread's registers and stack in a timer interrupt. The thread is not stopped,
 * and no system call of its own notices. This is the only code that calls perf_event_open. */
#pragma once

#include "arch/registers.h"

/* A request for one sample. A zeroed one is closed. */
struct perf_request {
	void *ring;
	int fd;
};

struct perf_sample {
	struct registers registers;
	const void *stack; /* from the stack pointer up; valid until the request is closed */
	size_t stack_size;
};

/* The sample comes once the thread has had a little CPU time. Without the right to profile the kernel, only
 * time in user mode counts. Returns -ESRCH if the thread is gone, -ENOBUFS if too many requests are open,
 * and another error if the kernel refuses. */
int perf_request_open(pid_t tid, struct perf_request *ret);
void perf_request_close(struct perf_request *request);

/* Returns false while there is no sample yet. */
bool perf_request_read(const struct perf_request *request, struct perf_sample *ret);

/* A breakpoint in a debug register that only notes when one thread first gets to an address. Nothing is
 * written to the target, and the thread gets no signal. A zeroed one is not set. */
struct tripwire {
	int fd;
	bool is_set;
};

/* It stays unset if the kernel refuses. */
void tripwire_set(struct tripwire *tripwire, pid_t tid, uint64_t address);
/* Also true if that cannot be told any more. */
bool tripwire_was_hit(const struct tripwire *tripwire);
void tripwire_clear(struct tripwire *tripwire);
