#include "scene.h"

static pthread_rwlock_t table_lock = PTHREAD_RWLOCK_INITIALIZER;

NATIVE(first)
{
	pthread_rwlock_rdlock(&table_lock);
	meet();
	rest();
}

NATIVE(second)
{
	meet();
	pthread_rwlock_wrlock(&table_lock);
}
