/* What a target's clocks show. */
#pragma once

#include "capture/target.h"

struct target_clocks {
	bool known;           /* they are not for a core file */
	int64_t monotonic_ns; /* in its time namespace */
	int64_t realtime_ms;
};

struct target_clocks target_read_clocks(const struct target *target);
