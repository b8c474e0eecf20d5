#include "scene.h"

#include <time.h>

static pthread_mutex_t left = PTHREAD_MUTEX_INITIALIZER;
static pthread_mutex_t right = PTHREAD_MUTEX_INITIALIZER;

static void try_both(pthread_mutex_t *first, pthread_mutex_t *second)
{
	pthread_mutex_lock(first);
	usleep(10000);
	struct timespec deadline;
	clock_gettime(CLOCK_REALTIME, &deadline);
	deadline.tv_nsec += 200000000;
	deadline.tv_sec += deadline.tv_nsec / 1000000000;
	deadline.tv_nsec %= 1000000000;
	if (pthread_mutex_timedlock(second, &deadline) == 0)
		pthread_mutex_unlock(second);
	pthread_mutex_unlock(first);
}

NATIVE(forward)
{
	try_both(&left, &right);
}

NATIVE(backward)
{
	try_both(&right, &left);
}
