#include "scene.h"

static pthread_mutex_t engine_lock = PTHREAD_MUTEX_INITIALIZER;

NATIVE(lockEngine)
{
	pthread_mutex_lock(&engine_lock); // @engine
}

NATIVE(touchEngine)
{
	pthread_mutex_lock(&engine_lock);
	pthread_mutex_unlock(&engine_lock);
}
