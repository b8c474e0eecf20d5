/* Following what one thread will do next, from its kept stack. */
#pragma once

#include "paths/explore.h"

/* A visitor's own struct begins with this. */
struct thread_code {
	struct explorer explorer;
	const struct snapshot_thread *thread;
	/* A variable that is taken to hold another value than it does, if its size is not 0. */
	struct emulated_store supposed;
	/* If not 0, a variable counts as certain only if it points to this lock or belongs to a guard of it.
	 * Any other on the stack may be one that the call in progress is about to fill. */
	uint64_t lock;
};

/* Whether that may be the address of the lock, or of an object that has it. */
static inline bool points_to_object_of(uint64_t pointer, uint64_t lock)
{
	const uint64_t object_size_max = 512;
	return pointer && lock - pointer < object_size_max;
}

/* The thread must have a kept stack. The caller sets the explorer's trust, visitor and call_steps. */
void thread_code_init(struct thread_code *code, struct program *program,
                      const struct snapshot_thread *thread);

/* Where the frame goes on once its callees have returned. */
void thread_code_start(const struct thread_code *code, const struct kept_frame *frame, struct path *ret);
