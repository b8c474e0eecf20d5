#include "scene.h"

static pthread_mutex_t context_lock = PTHREAD_MUTEX_INITIALIZER;

static void *drain_queue(void *unused)
{
	pthread_mutex_lock(&context_lock);
	return unused;
}

NATIVE(release)
{
	pthread_mutex_lock(&context_lock);
	pthread_t worker = start_thread("queue-worker", drain_queue, NULL);
	pthread_join(worker, NULL); // @join
}
