#include "scene.h"

#include <stdint.h>

static pthread_mutex_t locks[4];
static pthread_barrier_t all_holding;

static void *take_own_then_next(void *argument)
{
	intptr_t own = (intptr_t)argument;
	pthread_mutex_lock(&locks[own]);
	pthread_barrier_wait(&all_holding);
	pthread_mutex_lock(&locks[(own + 1) % 4]);
	return NULL;
}

NATIVE(open)
{
	static const char *const names[] = {"ring-0", "ring-1", "ring-2", "ring-3"};
	pthread_mutexattr_t kinds[4];
	for (int i = 0; i < 4; i++)
		pthread_mutexattr_init(&kinds[i]);
	pthread_mutexattr_settype(&kinds[0], PTHREAD_MUTEX_RECURSIVE);
	pthread_mutexattr_setprotocol(&kinds[1], PTHREAD_PRIO_INHERIT);
	pthread_mutexattr_setrobust(&kinds[2], PTHREAD_MUTEX_ROBUST);
	pthread_mutexattr_settype(&kinds[3], PTHREAD_MUTEX_ERRORCHECK);
	pthread_barrier_init(&all_holding, NULL, 4);
	for (intptr_t i = 0; i < 4; i++) {
		pthread_mutex_init(&locks[i], &kinds[i]);
		start_thread(names[i], take_own_then_next, (void *)i);
	}
}
