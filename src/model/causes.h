/* Why a JVM hangs where no plain lock is the cause, and what may be healthy but deserves a look. */
#pragma once

#include <stdbool.h>

/* Each has a row in causes.c. */
enum cause_kind {
	CAUSE_NONE,
	CAUSE_POOL_STARVED,
	CAUSE_POOL_SATURATED,
	CAUSE_RESOURCE_EXHAUSTED,
	CAUSE_QUEUE_FULL,
	CAUSE_CARRIERS_PINNED,
	CAUSE_GC_THRASH,
	CAUSE_ENDLESS_LOOP,
	CAUSE_CHILD_BLOCKED,
	CAUSE_LONE_SPIN,
	CAUSE_GPU_WAIT,
	CAUSE_EXIT_BLOCKED,
	CAUSE_INFERRED_CYCLE,
	/* These are notes, unless a user's rule watches one of their threads. */
	CAUSE_BUSY,
	CAUSE_LONG_WAIT,
	CAUSE_EXIT_HELD,
	CAUSE_BACKLOG,
	/* These are notes on saved thread dumps. */
	CAUSE_CONTENDED,
	CAUSE_MAIN_THREAD,
	CAUSE_KINDS,
};

struct cause_traits {
	const char *name;     /* in JSON, the journal and ActOn=, so it cannot change */
	const char *headline; /* for the first line of a report */
	const char *advice;   /* what to do next */
};

const struct cause_traits *cause_traits(enum cause_kind kind);

static inline bool cause_is_of_pool(enum cause_kind kind)
{
	return kind >= CAUSE_POOL_STARVED && kind <= CAUSE_CARRIERS_PINNED;
}

/* Its threads move while it lasts, and an inspection can miss it between two of their tries. */
static inline bool cause_shows_now_and_then(enum cause_kind kind)
{
	return kind == CAUSE_RESOURCE_EXHAUSTED || kind == CAUSE_QUEUE_FULL || kind == CAUSE_GC_THRASH;
}
