#include "scene.h"

#include <semaphore.h>

static sem_t slots;
static pthread_mutex_t unfair = PTHREAD_MUTEX_INITIALIZER;

NATIVE(open)
{
	sem_init(&slots, 0, 1);
}

NATIVE(useSlot)
{
	sem_wait(&slots);
	usleep(40000);
	sem_post(&slots);
}

NATIVE(useMutex)
{
	pthread_mutex_lock(&unfair);
	usleep(5000);
	pthread_mutex_unlock(&unfair);
}
