/* The threads that hold a ReentrantReadWriteLock for reading. */
#pragma once

#include "locks/hotspot/queue.h"

/* Sets the wait's owner to one of them, and its `owners` if there are several. */
void wait_set_readers(struct wait_context *context, struct wait *wait, uint64_t synchronizer);
