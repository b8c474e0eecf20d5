#include "scene.h"

#include <semaphore.h>

static sem_t results;

NATIVE(first)
{
	sem_init(&results, 0, 0);
	sem_wait(&results); // @wait
}
