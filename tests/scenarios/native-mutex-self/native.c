#include "scene.h"

static pthread_mutex_t stats_lock = PTHREAD_MUTEX_INITIALIZER;

static NOINLINE void log_step(void)
{
	pthread_mutex_lock(&stats_lock); // @again
}

NATIVE(step)
{
	pthread_mutex_lock(&stats_lock);
	log_step();
}
