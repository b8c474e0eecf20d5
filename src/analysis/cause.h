/* A finding while it is being put together, and the words for it. */
#pragma once

#include "analysis/analysis.h"

struct cause {
	enum finding_kind kind;
	struct observed_vector threads, blocked;
	bool is_cycle;
	const struct observed *waiter; /* in a stall, the one whose wait made it one */
	uint64_t fingerprint;
	uint64_t duration_us;
	enum progress progress;
	bool is_old;
};

const char *cause_summary(struct arena *arena, const struct cause *cause);
/* The configuration line that would silence a stall. */
const char *cause_ignore_rule(struct arena *arena, const struct cause *cause);
