/* Stops one thread for an instant. This is the only code that calls ptrace. */
#pragma once

#include "capture/registers.h"

/* Calls `while_stopped` with the thread held; it should only copy memory. Returns -ETIMEDOUT if the thread
 * did not stop in time, -EPERM if it has another tracer and -ESRCH if it is gone. In every case the thread
 * runs on, with no signal lost and no call failed. */
int tracer_visit(pid_t tid, uint64_t timeout_us,
                 void (*while_stopped)(const struct registers *, void *context), void *context,
                 uint64_t *ret_pause_us);

/* Whether a stop in the middle of this system call makes it return a short count, which nothing repairs. */
bool tracer_cuts_short(long number);
