#include "scene.h"

static pthread_once_t backends_once = PTHREAD_ONCE_INIT;
static pthread_mutex_t registry_lock = PTHREAD_MUTEX_INITIALIZER;

static void load_backends(void)
{
	pthread_mutex_lock(&registry_lock);
}

NATIVE(initialise)
{
	pthread_once(&backends_once, load_backends);
}

NATIVE(lockRegistry)
{
	pthread_mutex_lock(&registry_lock);
}
