/* One look at the threads of a live process. */
#pragma once

#include "capture/live.h"
#include "inspect/survey.h"

struct looker {
	struct live *live;
	struct survey survey;
	const struct inspect_history *history;
	bool no_stop;
	bool ended;              /* the process exited or ran another program; later looks change nothing */
	uint64_t stop_budget_us; /* what is left for waiting on running threads */
};

enum look_flags {
	LOOK_ALL = 1,  /* at every thread, and not just the marked ones */
	LOOK_STOP = 2, /* a thread that keeps running may be stopped */
};

/* Lists the threads again, without looking at any. */
void look_list(struct looker *looker);
/* Adds a sample to each of those threads. */
void look(struct looker *looker, enum look_flags flags);

/* Whether the thread has not run since it was taken. */
bool look_still_holds(const struct looker *looker, const struct surveyed *thread);
