/* A running process as a target. */
#pragma once

#include "base/log.h"
#include "capture/perf.h"
#include "capture/target.h"
#include "capture/tracer.h"

/* Bounds the pause. Frames further out than this change rarely, and are read from the running thread. */
#define STACK_COPY_MAX (256 * KIB)
#define RECORD_COPY_MAX (8 * KIB)
/* The most that the copy of one thread takes. */
#define COPY_ROOM (RECORD_COPY_MAX + STACK_COPY_MAX)

/* Refuses reads of the parts of a sampled stack that the sample lacks, since the thread has moved on. */
struct stack_fence {
	struct memory memory;
	struct memory *below;
	uint64_t start, end;
};

struct live {
	struct memory memory;
	struct target target;
	struct view view;
	int tasks_fd;
	int memory_fd; /* negative unless the kernel lacks process_vm_readv */
	uint8_t *room; /* for one copy */
	struct stack_fence fence;
	uint64_t longest_pause_us;
	struct pid_vector early_tids; /* from live_open, until they are asked for */
};

/* If the threads will be listed, a second thread does that while this one reads the mappings. */
int live_open(pid_t pid, bool will_list_threads, struct live **ret, struct error *error);
void live_close(struct live *live);
DEFINE_CLEANUP(struct live *, live_close)

/* Fills an empty vector. It stays empty if the process has ended. */
void live_list_threads(struct live *live, struct pid_vector *ret);

/* Reads the mappings again. Returns -ESRCH, and keeps the old ones, if the process has ended. */
int live_refresh(struct live *live);

/* Copies a blocked thread without touching it. Returns -EBUSY if it is running; the copy then has all but
 * the registers and the stack, as it has if its call is SYSCALL_UNTOLD. */
int live_copy_blocked(struct live *live, pid_t tid, const struct copy_hints *hints, struct thread_copy *ret);

/* The same in two steps, for several threads. Neither changes anything in `live`, so any thread may call
 * them. The caller must forget the recent memory before it reads such a copy, and throw it away if the
 * thread's schedstat has changed by then. `schedstat_fd` is as for task_reread_schedstat. */
int live_copy_call(const struct live *live, pid_t tid, int schedstat_fd, struct thread_copy *ret);
#define COPIES_AT_ONCE 16
struct wanted_memory {
	struct thread_copy *copy;
	struct copy_hints hints;
};
/* The room has COPY_ROOM bytes for each, and is filled from its start. Returns false if some part could not
 * be read. */
bool live_copy_memory(struct live *live, const struct wanted_memory *threads, size_t count, uint8_t *room);

/* Adds the registers and the stack to the copy of a running thread, from a sample. */
void live_copy_sampled(struct live *live, const struct perf_sample *sample, const struct copy_hints *hints,
                       struct thread_copy *copy);

/* The same from what an earlier stop found, for a thread that still sleeps in that call. */
void live_copy_saved(struct live *live, const struct saved_thread *saved, const struct copy_hints *hints,
                     struct thread_copy *copy);

/* The same by stopping the thread. Fails as tracer_visit does. */
int live_copy_stopped(struct live *live, pid_t tid, const struct copy_hints *hints, struct thread_copy *copy,
                      struct stop_effect *ret_effect);
