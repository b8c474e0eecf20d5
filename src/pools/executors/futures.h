/* Walks from a task to the futures that depend on it. The other way is closed: nothing leads from a thread
 * that waits for a CompletableFuture to that future. */
#pragma once

#include "pools/executors/awaited.h"

struct future_walk {
	struct wait_context *context;
	struct awaited_objects *awaited;
	size_t found;   /* the awaited objects that are known to need a task */
	size_t steps;   /* taken so far */
	bool cut_short; /* so a way out may have been missed */
	/* The threads whose task something may cancel, which interrupts them. */
	struct tid_set interruptible;
	struct map visited;
	VECTOR(struct future_step) pending;
};

void future_walk_done(struct future_walk *walk);

/* Notes which awaited objects need that task, or that future which a thread is about to complete. */
void walk_to_dependents(struct future_walk *walk, uint64_t task, struct task_place place);

/* Notes those that a queued task could complete or cancel, since at most `reach` fields lead to them. Call it
 * after every walk_to_dependents. */
void walk_to_captured(struct future_walk *walk, uint64_t task, struct executor *executor, unsigned reach);
