/* Stops one thread for an instant. No other code stops one: proc/signal.c attaches too, but only to keep
 * a pid from being reused. */
#pragma once

#include "arch/arch.h"

struct stop_effect {
	uint64_t pause_us;
	struct saved_thread saved; /* as it was found */
	bool failed_call;          /* it was in a call, which now returns EINTR */
	bool ended_transfer; /* it stopped on its way out of a call that may so have moved less than it could
	                      */
};

/* Calls `while_stopped` with the thread held; it should only copy memory. Returns -ETIMEDOUT if the thread
 * did not stop in time, -EPERM if it has another tracer and -ESRCH if it is gone. In every case the thread
 * runs on with no signal lost, and the effect tells of any other harm. */
int tracer_visit(pid_t tid, uint64_t timeout_us,
                 void (*while_stopped)(const struct registers *, void *context), void *context,
                 struct stop_effect *ret_effect);
