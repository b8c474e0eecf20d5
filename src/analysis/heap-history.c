#include "analysis/heap-history.h"

void heap_history_add(struct heap_history *history, const struct heap_reading *reading, uint64_t time_us)
{
	history->last = *reading;
}
