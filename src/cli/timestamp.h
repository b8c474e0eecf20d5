/* Points in time as journalctl takes and prints them, in microseconds since the epoch. */
#pragma once

#include "base/arena.h"

/* "2026-12-25 09:30:00", or only its date or its time of day, with an optional zone; "yesterday"; "-2h";
 * "10 min ago"; "@1798191000". Returns -EINVAL. libsystemd does not export its own parser. */
int timestamp_parse(const char *text, uint64_t now_us, uint64_t *ret);

/* In local time, and in a form that timestamp_parse reads. */
const char *timestamp_format(struct arena *arena, uint64_t time_us);
