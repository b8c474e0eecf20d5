/* Following what one thread will do next, from its kept stack. */
#pragma once

#include "paths/explore.h"

/* A visitor's own struct begins with this. */
struct thread_code {
	struct explorer explorer;
	const struct snapshot_thread *thread;
	/* A variable that is taken to hold another value than it does, if its size is not 0. */
	struct emulated_store supposed;
	/* Reading this number from a variable counts as certain, so that a test for NULL is decided. */
	uint64_t trusted_pointer;
};

/* The thread must have a kept stack. The caller sets the explorer's trust, visitor and steps. */
void thread_code_init(struct thread_code *code, struct program *program,
                      const struct snapshot_thread *thread);

/* Where the frame goes on once its callees have returned. */
void thread_code_start(const struct thread_code *code, const struct kept_frame *frame, struct path *ret);
