/* The Java heap and its collector at one instant. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* Collectors keep a reserve and lose the ends of regions, so a heap is full well short of 100%. */
#define HEAP_FULL_PERCENT 85

/* Sizes are in bytes, and 0 if unknown. Counts and times run from the start of the JVM. */
struct heap_reading {
	uint64_t used, max;
	/* The part that can hold lasting objects, and how much of it is in use. Where each generation has a
	 * fixed size, that is the old one. */
	uint64_t room, room_used;
	uint64_t left;      /* what the last full collection left in use */
	uint64_t allocated; /* by the threads that are alive; read only if the heap is full */

	bool concurrent; /* the collector works beside the program, and stalls those who find no room */
	bool collecting; /* in a pause */
	uint32_t full_collections; /* that have begun */
	int out_of_memory_errors;  /* -1 if unknown */

	bool has_times;                  /* all that follow */
	uint64_t paused_us, unpaused_us; /* each grows only as such a stretch ends */
	uint64_t mean_full_us;           /* how long a full collection takes */
	bool in_full_collection;
	uint64_t gap_us; /* between the last full collection and the one under way */
};

static inline bool heap_is_full(const struct heap_reading *heap)
{
	return heap->room && heap->room_used >= heap->room / 100 * HEAP_FULL_PERCENT;
}
