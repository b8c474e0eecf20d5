/* The inspection of a live process, and the means that it has to look at threads. */
#pragma once

#include "capture/live.h"
#include "inspect/inspection.h"

struct looker {
	struct live *live;
	struct inspection inspection;
	const struct inspect_history *history;
	bool may_sample, may_stop;
	int sample_error; /* why the kernel refused perf events, which cleared `may_sample`; or 0 */
	bool ended;       /* the process exited or ran another program; later looks change nothing */
	uint64_t running_budget_us; /* what is left for waiting on running threads */
};
