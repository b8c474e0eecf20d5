#include "scene.h"

static pthread_rwlock_t routes = PTHREAD_RWLOCK_INITIALIZER;

NATIVE(first)
{
	pthread_rwlock_rdlock(&routes);
	meet();
	for (;;) {
		pthread_rwlock_rdlock(&routes);
		usleep(50000);
		pthread_rwlock_unlock(&routes);
	}
}

NATIVE(second)
{
	meet();
	pthread_rwlock_wrlock(&routes);
}
