/* What decoders work with during one look at the process. */
#pragma once

#include "capture/kernel.h"
#include "paths/program.h"

struct wait_context {
	struct snapshot *snapshot;
	struct memory *memory; /* the target's recent memory */
	uint64_t now_us;       /* on the monotonic clock */
	uint64_t patience_us;  /* for a steady_read */
	struct kernel_answers kernel;
	struct program for_spins, for_holders; /* each has a budget of its own */
	VECTOR(struct topic *) topics;
	struct arena arena;
};

void wait_context_init(struct wait_context *context, struct snapshot *snapshot, uint64_t now_us);
void wait_context_done(struct wait_context *context);

/* Thousands of threads may wait for one thing, so decoders keep what they have found, each under a topic of
 * its own. This is the topic's map, which starts empty. */
struct map *wait_context_map(struct wait_context *context, const char *topic);

/* MAP_RECALL in that map. */
#define RECALL(context, topic, key, pointer) MAP_RECALL(wait_context_map(context, topic), key, pointer)
