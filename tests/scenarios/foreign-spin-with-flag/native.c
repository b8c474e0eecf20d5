#include "scene.h"

static int leader;
static volatile int stop;

static void *stand_by(void *unused)
{
	while (!stop && __atomic_exchange_n(&leader, 1, __ATOMIC_ACQUIRE))
		continue;
	return NULL;
}

NATIVE(first)
{
	__atomic_exchange_n(&leader, 1, __ATOMIC_ACQUIRE);
	pthread_join(start_thread("standby", stand_by, NULL), NULL);
	__atomic_store_n(&leader, 0, __ATOMIC_RELEASE);
}
