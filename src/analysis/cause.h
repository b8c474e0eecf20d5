/* A finding while it is being put together. */
#pragma once

#include "analysis/analysis.h"
#include "model/idioms.h"

struct cause {
	const struct detector *detector; /* the one that found it */
	enum cause_kind kind;            /* it starts as its detector's */
	const char *summary;             /* if its detector has no `summarise`: in the report's arena */
	struct observed_vector threads, blocked;
	bool is_cycle;
	const struct pool_history *pool; /* the one at its root, or NULL */
	bool has_plain_stall;            /* as in struct finding */
	const struct observed *waiter;   /* the one whose wait made it a stall; NULL if no wait did */
	uint64_t fingerprint;
	uint64_t duration_us;
	enum progress progress;
	bool is_old; /* enough for a watcher's threshold */
};

/* Whether the owner in a stall is idle in its pool, where it holds no lock unless a task left one locked. */
static inline bool cause_is_leaked_lock(const struct cause *cause)
{
	const struct thread *owner = cause->threads.items[0]->thread;
	const struct wait *wait = cause->waiter ? cause->waiter->thread->wait : NULL;
	return wait_has(wait, TRAIT_CAN_LEAK) && wait->owner == owner->tid &&
	       thread_find_frame(owner, IDIOM_AWAITS_TASK);
}
