/* Disposable child processes, for work that a target could make crash, hang or grow. */
#pragma once

#include "base/macros.h"

struct child_task {
	/* Runs in the child, whose exit status is what it returns. `answer` is zeroed memory that the parent
	 * sees too, so what is written there outlives a child that dies. */
	int (*work)(void *context, void *answer);
	void *context;
	size_t answer_size;
	size_t memory_cap; /* how many bytes the child may allocate; 0 for no cap */
};

struct child {
	pid_t pid;
	void *answer;
	size_t answer_size;
};

/* The child has default signal handling, and gets SIGTERM when its parent dies. */
int child_start(const struct child_task *task, struct child *ret);
/* Frees the answer. It does not end the child. */
void child_done(struct child *child);

/* Returns the child's exit status, -ETIMEDOUT if it had to be killed, or -ECANCELED if a signal ended it. */
int child_wait(const struct child *child, uint64_t timeout_us);

/* Starts a child, waits for it, and copies out as much of an answer as it left. Fails as those steps do. */
int child_ask(const struct child_task *task, uint64_t timeout_us, void *ret_answer);
