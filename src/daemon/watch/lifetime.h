/* The times of day through which a process has lived. The clock may be stepped, so they are not one range. */
#pragma once

#include "base/macros.h"

/* One instant on both clocks. */
struct moment {
	uint64_t since_boot, since_epoch;
};
struct moment moment_now(void);

struct lifetime {
	uint64_t started_at; /* since the epoch, as the clock stood when the process was found */
	struct moment last_seen;
	struct era {
		uint64_t from, to;
	} eras[4]; /* since each of the last steps, the newest first */
};

struct lifetime lifetime_start(uint64_t started_since_boot, struct moment now);
/* Call at every interval, and when the process has ended. */
void lifetime_extend(struct lifetime *lifetime, struct moment now);
/* Whether the process could have written a file with this time stamp. */
bool lifetime_includes(const struct lifetime *lifetime, uint64_t since_epoch);
