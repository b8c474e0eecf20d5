/* Feeds a tracker from /proc. It reads counters and registers only: nothing that waits for the target's
 * memory. */
#pragma once

#include "daemon/tracker.h"

/* Samples every thread. A descriptor is kept for each while their numbers are below `fd_ceiling`. Returns 1
 * if a thread turned out to be held by a signal or a debugger. */
int sampler_pass(struct tracker *tracker, int proc_fd, int fd_ceiling);

/* Closes the descriptors and forgets the threads. */
void sampler_done(struct tracker *tracker);
