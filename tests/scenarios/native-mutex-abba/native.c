#include "scene.h"

static pthread_mutex_t index_lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_mutex_t cache_lock = PTHREAD_MUTEX_INITIALIZER;

static NOINLINE void take_both(pthread_mutex_t *first, pthread_mutex_t *second)
{
	pthread_mutex_lock(first);
	meet();
	pthread_mutex_lock(second); // @second
}

NATIVE(insert)
{
	take_both(&index_lock, &cache_lock);
}

NATIVE(evict)
{
	take_both(&cache_lock, &index_lock);
}

NATIVE(lookup)
{
	pthread_mutex_lock(&index_lock);
}
