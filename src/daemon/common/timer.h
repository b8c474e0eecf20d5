/* Timers of the event loop. */
#pragma once

#include <systemd/sd-event.h>

#include "base/timespan.h"

/* Sets a one-shot timer, making it on first use. */
void timer_set(sd_event *event, sd_event_source **timer, uint64_t delay_us, sd_event_time_handler_t handler,
               void *context);

/* The first delay, doubled for each earlier try. */
uint64_t timer_backoff(uint64_t first_us, unsigned tries, uint64_t longest_us);
