/* One look at the threads of a live process. */
#pragma once

#include "inspect/looker.h"

enum look_flags {
	LOOK_ALL = 1,     /* at every thread, and not just those in focus */
	LOOK_RUNNING = 2, /* at the stack of a thread that keeps running, too */
	LOOK_VIRTUAL = 4, /* for unmounted virtual threads that wait, as LOOK_ALL does too */
};

/* Lists the threads again, without looking at any. */
void look_list(struct looker *looker);
/* Adds a sample to each thread in focus. Verdicts rest on those, so more is read of them. */
void look(struct looker *looker, const struct tid_set *focus, enum look_flags flags);

/* Whether the thread has had a CPU since it was taken, or may have. */
bool look_has_run(const struct looker *looker, const struct inspected *thread);
/* Whether it was asleep when it was taken, and has not been woken since. */
bool look_still_sleeps(const struct looker *looker, const struct inspected *thread);
