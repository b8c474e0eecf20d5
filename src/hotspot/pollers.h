/* A virtual thread that waits for a socket or a pipe parks, and leaves its descriptor with a poller. */
#pragma once

#include "hotspot/virtual-threads.h"

/* A zeroed one is empty. */
struct pollers {
	bool is_read;
	struct map descriptors; /* an int for each tid, as of the first question */
};

struct poll_request {
	uint64_t node; /* an object that is new in each wait; 0 if there is no request */
	int fd;
	bool writes;
};

void pollers_done(struct pollers *pollers);

/* It misses a thread that has turned to another descriptor since the first question. */
struct poll_request pollers_find(struct pollers *pollers, struct vm *vm, uint64_t thread_object);
