#include "scene.h"

static pthread_mutex_t db_lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_mutex_t space_lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t space_freed = PTHREAD_COND_INITIALIZER;

static void *flush_memtable(void *unused)
{
	pthread_mutex_lock(&db_lock);
	pthread_mutex_lock(&space_lock);
	for (;;)
		pthread_cond_wait(&space_freed, &space_lock); // @wait
}

NATIVE(open)
{
	start_thread("flusher", flush_memtable, NULL);
}

NATIVE(put)
{
	pthread_mutex_lock(&db_lock);
}
