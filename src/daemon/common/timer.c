#include "daemon/common/timer.h"

#include "base/alloc.h"

/* A timer may be late by a hundredth of its delay, up to this, so that several share one wake-up. */
#define LATENESS_MAX_US (250 * MSEC)

void timer_set(sd_event *event, sd_event_source **timer, uint64_t delay_us, sd_event_time_handler_t handler,
               void *context)
{
	uint64_t when = monotonic_us() + delay_us;
	/* Nothing but memory can be lacking once the loop has its first timer. */
	if (!*timer && sd_event_add_time(event, timer, CLOCK_MONOTONIC, when, 0, handler, context) < 0)
		out_of_memory();
	sd_event_source_set_time(*timer, when);
	sd_event_source_set_time_accuracy(*timer, MAX(MIN(delay_us / 100, LATENESS_MAX_US), 1));
	sd_event_source_set_enabled(*timer, SD_EVENT_ONESHOT);
}

uint64_t timer_backoff(uint64_t first_us, unsigned tries, uint64_t longest_us)
{
	uint64_t delay = first_us;
	for (; tries && delay < longest_us; tries--)
		delay *= 2;
	return MIN(delay, longest_us);
}
