#include "scene.h"

#include <semaphore.h>

static void *await_post(void *unused)
{
	sem_t work;
	sem_init(&work, 0, 0);
	sem_wait(&work);
	return unused;
}

static void *await_party(void *unused)
{
	pthread_barrier_t start;
	pthread_barrier_init(&start, NULL, 2);
	pthread_barrier_wait(&start);
	return unused;
}

NATIVE(first)
{
	static pthread_mutex_t queue_lock = PTHREAD_MUTEX_INITIALIZER;
	static pthread_cond_t filled = PTHREAD_COND_INITIALIZER;
	start_thread("sem-worker", await_post, NULL);
	start_thread("team-worker", await_party, NULL);
	pthread_mutex_lock(&queue_lock);
	for (;;)
		pthread_cond_timedwait(&filled, &queue_lock, &(struct timespec){.tv_sec = time(NULL) + 3600});
}

NATIVE(second)
{
	sleep(3600);
}
