/* A queue in which producers wait, while it is being read. */
#pragma once

#include "base/hash.h"
#include "hotspot/fields.h"
#include "locks/context.h"
#include "model/pool.h"
#include "stack/objects.h"

enum queue_kind {
	QUEUE_BOUNDED,
	QUEUE_HAND_OFF, /* has no room at all: each producer waits for a consumer */
	QUEUE_RING,
};

struct full_queue {
	uint64_t object; /* blocking_queue_core, or a ring's sequencer */
	enum queue_kind kind;
	struct pool pool;
	struct pid_vector producers, consumers;
	struct pid_vector candidates; /* running threads that may be consumers */
	bool has_foreground_producer; /* one that is no daemon thread, or is virtual */
	bool has_timed_producer;
	bool reuses_items; /* a producer offers the very object that is at the head */
	uint64_t consumers_mark;
	uint64_t last_resort_mark; /* changes on a timeout too, so it counts only if nothing else shows a move
	                            */
};
VECTOR_TYPE(full_queue_vector, struct full_queue *);

/* How a thread waits for room. */
struct offer {
	uint64_t queue; /* as in struct full_queue; 0 if it does not */
	enum queue_kind kind;
	uint64_t item;
	bool is_timed;
};
