#include "scene.h"

static pthread_mutex_t hot_lock = PTHREAD_MUTEX_INITIALIZER;

NATIVE(work)
{
	pthread_mutex_lock(&hot_lock);
	usleep(2000);
	pthread_mutex_unlock(&hot_lock);
}
