/* Work on a second thread, which the caller could also do by itself. */
#pragma once

#include <pthread.h>
#include <sys/uio.h>

#include "base/macros.h"

struct errand {
	bool is_under_way;
	pthread_t thread;
};

/* Does nothing if the process has only one CPU, or can have no more threads. */
struct errand errand_start(void *(*work)(void *context), void *context);
/* Waits for its end, if it was started. */
void errand_finish(struct errand *errand);

/* Has the kernel give fresh memory its pages, which the caller would otherwise wait for one by one. The
 * caller may use the memory meanwhile. */
struct errand errand_populate(struct iovec *range);
