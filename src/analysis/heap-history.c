#include "analysis/heap-history.h"

#include "base/macros.h"

static uint64_t growth(uint64_t before, uint64_t after)
{
	return after - MIN(before, after);
}

/* Of the JVM's two clocks, the one for the stretch that still goes on is behind. */
static uint64_t time_paused(const struct heap_reading *before, const struct heap_reading *after,
                            uint64_t gap_us)
{
	if (after->collecting)
		return gap_us - MIN(gap_us, growth(before->unpaused_us, after->unpaused_us));
	return MIN(gap_us, growth(before->paused_us, after->paused_us));
}

void heap_history_add(struct heap_history *history, const struct heap_reading *reading, uint64_t time_us)
{
	if (history->readings++ == 0) {
		history->first = history->last = *reading;
		history->first_us = history->last_us = time_us;
	}
	history->full_readings += heap_is_full(reading);
	history->collecting_readings += reading->collecting;
	history->paused_us += time_paused(&history->last, reading, time_us - history->last_us);
	if (history->last.allocated)
		history->allocated += growth(history->last.allocated, reading->allocated);
	history->last = *reading;
	history->last_us = time_us;
}

unsigned heap_history_paused_percent(const struct heap_history *history)
{
	uint64_t span_us = heap_history_span_us(history);
	if (history->last.has_times && span_us)
		return 100 * history->paused_us / span_us;
	return 100 * history->collecting_readings / MAX(history->readings, 1);
}
