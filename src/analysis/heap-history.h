/* The heap and its collector over a series of looks. */
#pragma once

#include <sys/types.h>

#include "model/heap.h"

/* A zeroed one has no readings. */
struct heap_history {
	pid_t vm_thread; /* the thread that runs the collector's pauses, or 0 */
	struct heap_reading first, last;
	uint64_t first_us, last_us;
	unsigned readings, full_readings, collecting_readings;
	uint64_t paused_us; /* between the first and the last, if the readings have times */
	uint64_t allocated; /* likewise, while the heap was full */
};

void heap_history_add(struct heap_history *history, const struct heap_reading *reading, uint64_t time_us);

static inline uint64_t heap_history_span_us(const struct heap_history *history)
{
	return history->last_us - history->first_us;
}

/* How many began. */
static inline uint32_t heap_history_full_collections(const struct heap_history *history)
{
	return history->last.full_collections - history->first.full_collections;
}

/* For how much of the time the JVM was paused. Where it keeps no times, this is the share of the readings. */
unsigned heap_history_paused_percent(const struct heap_history *history);
