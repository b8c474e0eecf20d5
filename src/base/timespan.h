/* Clocks, and spans of time as systemd writes them. All values are microseconds. */
#pragma once

#include <time.h>

#include "base/macros.h"

#define MSEC UINT64_C(1000)
#define SEC (1000 * MSEC)
#define MINUTE (60 * SEC)
#define HOUR (60 * MINUTE)
#define DAY (24 * HOUR)

static inline uint64_t timespec_us(struct timespec time)
{
	return time.tv_sec * SEC + time.tv_nsec / 1000;
}

/* CLOCK_MONOTONIC, which stands still while the machine is suspended. */
uint64_t monotonic_us(void);
uint64_t realtime_us(void);
/* The CPU time that this process has had. */
uint64_t own_cpu_us(void);
void sleep_us(uint64_t span);

/* "500ms", "1.5s", "1min 30s"; a bare number means seconds. Returns -EINVAL or -ERANGE. */
int timespan_parse(const char *text, uint64_t *ret);

struct timespan_text {
	char text[32];
};
/* At most two units, rounded down: "250ms", "1.5s", "31s", "1min 30s". */
struct timespan_text timespan_format(uint64_t span);
