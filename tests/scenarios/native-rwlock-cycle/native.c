#include "scene.h"

static pthread_rwlock_t table_lock = PTHREAD_RWLOCK_INITIALIZER;
static pthread_mutex_t cursor_lock = PTHREAD_MUTEX_INITIALIZER;

NATIVE(lockTable)
{
	pthread_rwlock_wrlock(&table_lock);
}

NATIVE(readTable)
{
	pthread_rwlock_rdlock(&table_lock);
}

NATIVE(lockCursor)
{
	pthread_mutex_lock(&cursor_lock);
}
