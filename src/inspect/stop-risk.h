/* Whether a ptrace stop could cut a thread's transfer short. No check rules that out, since the thread may
 * start one just after it. So a thread is stopped only once it has been seen to compute and do nothing else.
 */
#pragma once

#include "capture/target.h"

/* A zeroed one has seen nothing. */
struct stop_risk {
	bool seen, has_transferred;
	struct task_times calm_since; /* as of when it last slept in a transfer, or used kernel time */
	uint64_t user_ticks;
};

void stop_risk_note(struct stop_risk *risk, const struct thread_copy *copy);
bool stop_risk_is_low(const struct stop_risk *risk);
