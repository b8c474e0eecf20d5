/* The list of virtual threads. The JVM keeps none, so it is put together from the sets in which the JDK's
 * own classes keep them: one for the process, and one for each executor and each structured scope. */
#pragma once

#include "base/timespan.h"
#include "hotspot/unmounted.h"

/* Enough to find the thread again after a collector has moved it. */
struct virtual_thread {
	pid_t tid;
	uint32_t hash; /* by which its set keeps it */
	const struct thread_container *container;
	uint64_t object;      /* where it was last found */
	uint32_t collections; /* their count at that time */
};
VECTOR_TYPE(virtual_thread_vector, struct virtual_thread);

/* A zeroed one is empty. */
struct virtual_threads {
	struct vm *vm;
	bool in_use;
	struct virtual_thread_class class;
	struct virtual_thread_vector all; /* oldest first, which is by descending tid */
	bool some_are_untracked;          /* those that belong to no executor and no scope */
	bool is_incomplete;               /* the heap would not hold still */
	uint64_t patience_us;             /* as in struct steady_read */
	struct arena arena;
};

void virtual_threads_done(struct virtual_threads *threads);

/* Sets `in_use`. That costs a few reads. */
void virtual_threads_detect(struct virtual_threads *threads, struct vm *vm,
                            const struct java_thread_vector *platform);
/* Fills in `all`, with mounted threads too. */
void virtual_threads_list(struct virtual_threads *threads, const struct java_thread_vector *platform);

/* The negative number that stands for a Java id. */
pid_t virtual_thread_tid(uint64_t java_id);
pid_t thread_object_tid(struct vm *vm, uint64_t object);

/* NULL if it is not in the list. */
struct virtual_thread *virtual_threads_find(const struct virtual_threads *threads, pid_t tid);

/* The thread's object as of now, or 0 if it has ended. */
uint64_t virtual_thread_locate(struct vm *vm, const struct virtual_thread *thread);
/* The same at less cost, but under a concurrent collector it may give a copy that is out of date. */
uint64_t virtual_thread_recall(struct vm *vm, struct virtual_thread *thread);
