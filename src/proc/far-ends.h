/* Which process has the other end of a pipe or a connection. Only a search of all descriptors tells. */
#pragma once

#include "base/map.h"
#include "proc/channels.h"

/* A zeroed one is empty. */
struct far_ends {
	struct map holders; /* a pid_t for each end that was asked for */
	size_t missing;
	bool any_fifo;
};

/* Asks who has that socket, or that end of a pipe or FIFO. The answer is 0 until it is found. */
const pid_t *far_ends_ask(struct far_ends *ends, const struct channel *end);
/* Searches `first` and then the others, until all are found or it has taken too long. */
void far_ends_find(struct far_ends *ends, pid_t first);
void far_ends_done(struct far_ends *ends);
