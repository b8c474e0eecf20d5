/* The futures and latches that threads wait for, and what is known of who will complete each. */
#pragma once

#include "pools/executors/executor.h"

/* The part that an object plays between a task and its waiters. */
enum part {
	PART_OTHER,
	PART_FUTURE_TASK,
	PART_FORK_JOIN_TASK,
	PART_COMPLETABLE_FUTURE,
	PART_STAGE,     /* completes a CompletableFuture */
	PART_SIGNALLER, /* wakes one thread that waits for a CompletableFuture */
	PART_PROMISE,   /* Netty's or Guava's */
	PART_LATCH,
	PART_LATCH_STATE,    /* what a latch's waiters park on */
	PART_INFRASTRUCTURE, /* leads to much, and to nothing that is the task's own */
};

enum part part_of(struct wait_context *context, uint64_t object);

/* Where a task is. It has one of these. */
struct task_place {
	struct executor *queued_in;
	pid_t runner;
};

static inline bool task_place_is_set(struct task_place place)
{
	return place.queued_in || place.runner;
}

struct awaited {
	/* A task without which it is not completed. */
	struct task_place needs;
	/* A task that has it in a field, and so is likely to complete it. */
	struct task_place captured_by;
	const char *captor; /* that task's class */
	bool has_way_out;
};

struct awaiting_thread {
	struct snapshot_thread *thread;
	struct awaited *awaited;
};

struct awaited_objects {
	/* By what the thread is blocked on. A ForkJoinTask's waiter parks on nothing, and goes by its Thread.
	 */
	struct map by_object;
	size_t count;
	VECTOR(struct awaiting_thread) threads;
};

void awaited_objects_find(struct wait_context *context, struct awaited_objects *objects);
void awaited_objects_done(struct awaited_objects *objects);
