/* Feeds a tracker from /proc. It reads counters and registers only: nothing that waits for the target's
 * memory. */
#pragma once

#include "daemon/watch/watch.h"

/* Samples every thread. After a pause, their ages start again. */
void sampler_pass(struct watch *watch);

/* Closes the descriptors and forgets the threads. */
void sampler_done(struct tracker *tracker);
