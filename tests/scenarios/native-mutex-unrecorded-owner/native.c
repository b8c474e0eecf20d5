#include "scene.h"

static pthread_mutex_t cache_lock = PTHREAD_MUTEX_INITIALIZER;

NATIVE(first)
{
	pthread_mutex_lock(&cache_lock);
	cache_lock.__data.__owner = 0;
	cache_lock.__data.__nusers = 0;
	meet();
	rest();
}

NATIVE(second)
{
	meet();
	pthread_mutex_lock(&cache_lock);
}
