/* The heap and its collector over a series of looks. */
#pragma once

#include <sys/types.h>

#include "model/heap.h"

/* A zeroed one has no readings. */
struct heap_history {
	pid_t vm_thread; /* the thread that runs the collector's pauses, or 0 */
	struct heap_reading last;
};

void heap_history_add(struct heap_history *history, const struct heap_reading *reading, uint64_t time_us);
