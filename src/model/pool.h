/* A pool or a queue, as one look found it. Its text and lists live in the report's arena. */
#pragma once

#include "base/vector.h"
#include "model/tids.h"

enum pool_kind {
	POOL_EXECUTOR,  /* runs tasks. An event loop is one with a single worker */
	POOL_CARRIERS,  /* the scheduler of virtual threads */
	POOL_RESOURCES, /* lends connections or other objects */
	POOL_QUEUE,     /* is bounded, and makes producers wait for room */
};

struct pool {
	enum pool_kind kind;
	/* The same in every look at this pool, and never 0. If it changes, the pool is taken for a new one.
	 */
	uint64_t key;
	/* Changes whenever a task is taken or completed, something lent comes back, or an item leaves the
	 * queue. It must not change when more work or another waiter arrives, or when a waiter gives up. */
	uint64_t mark;
	const char *type; /* for people: "ThreadPoolExecutor", "HikariCP" */
	const char *name; /* its own, or a pattern of its workers' names; NULL if it has none */

	size_t size;            /* its workers, its objects, or the items in the queue */
	size_t limit;           /* the most that there may be; 0 for no limit */
	size_t busy;            /* the workers in a task, or the objects that are lent */
	size_t queued;          /* the tasks that are due and have not begun */
	size_t unread_channels; /* of an event loop that is blocked: those that have input for it */

	/* Nothing is left to give: every worker is in a task, every carrier is pinned, no object is free, or
	 * the queue has no room. */
	bool is_full;
	bool can_grow; /* more work would make it start another worker */

	struct tid_list workers; /* all of an executor's, idle or not */
	/* The threads that could make it move: the workers that are in a task, the holders of what is lent,
	 * the queue's consumers. Of the last two, only those that could be found. */
	struct tid_list servers;
	struct tid_list waiters; /* for an object or for room */
};
VECTOR_TYPE(pool_vector, struct pool);

static inline bool pool_runs_tasks(enum pool_kind kind)
{
	return kind == POOL_EXECUTOR || kind == POOL_CARRIERS;
}

/* Whether it has nothing to give, and something waits for it. */
static inline bool pool_is_wanted(const struct pool *pool)
{
	return pool->is_full && (pool->queued || pool->unread_channels || pool->waiters.count);
}

/* Its servers or, where none is known, the waiters that stand in for them. */
static inline const struct tid_list *pool_members(const struct pool *pool)
{
	return pool->servers.count ? &pool->servers : &pool->waiters;
}
