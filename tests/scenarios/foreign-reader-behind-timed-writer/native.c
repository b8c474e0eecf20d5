#include <time.h>

#include "scene.h"

static pthread_rwlock_t table = PTHREAD_RWLOCK_WRITER_NONRECURSIVE_INITIALIZER_NP;

NATIVE(first)
{
	pthread_rwlock_rdlock(&table);
	meet();
	usleep(200000);
	pthread_rwlock_rdlock(&table);
	pthread_rwlock_unlock(&table);
	pthread_rwlock_unlock(&table);
}

NATIVE(second)
{
	meet();
	if (pthread_rwlock_timedwrlock(&table, &(struct timespec){time(NULL) + 600}) == 0)
		pthread_rwlock_unlock(&table);
}
