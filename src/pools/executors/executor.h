/* One executor while it is read, and what each kind of executor provides. */
#pragma once

#include "capture/clocks.h"
#include "hotspot/containers.h"
#include "hotspot/fields.h"
#include "locks/context.h"
#include "model/pool.h"

struct worker {
	struct snapshot_thread *thread;
	uint64_t object; /* its java.lang.Thread */
};

struct executor {
	const struct executor_kind *kind;
	uint64_t object;
	VECTOR(struct worker) workers;

	/* Filled in by the kind's `read`. */
	struct pool pool;
	struct pid_vector servers, waiters;
};
VECTOR_TYPE(executor_vector, struct executor *);

struct task_lists {
	struct address_vector ready;
	struct address_vector scheduled; /* whether they are due or not */
	bool lacks_some;
};

struct executor_kind {
	/* How the name ends of the class that ties a thread to its executor: the thread's own, or one that
	 * its Runnable leads to. */
	const char *tie;
	/* A method of the tie's that is on every worker's stack, or NULL. */
	const char *method;
	/* 0 if that thread is not the tie's. */
	uint64_t (*executor_of)(struct vm *vm, uint64_t tie, uint64_t thread_object);
	/* Leaves the key and the lists of threads to its caller. Returns false for an unknown version. */
	bool (*read)(struct wait_context *context, struct executor *executor);
	void (*list_tasks)(struct vm *vm, const struct executor *executor, struct task_lists *tasks);
};

extern const struct executor_kind thread_pool_kind, fork_join_kind, jetty_kind, netty_kind, timer_kind,
	delay_scheduler_kind;

void executors_done(struct executor_vector *executors);

/* Whether its Java frames are known. A watcher takes few threads' stacks. */
bool worker_was_seen(const struct worker *worker);
/* The state that the JVM records for it now, whether it was seen or not. */
struct java_thread worker_state(struct wait_context *context, const struct worker *worker);
void executor_add_server(struct executor *executor, const struct worker *worker);

const struct target_clocks *context_clocks(struct wait_context *context);
