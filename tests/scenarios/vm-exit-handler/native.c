#include "scene.h"

#include <semaphore.h>
#include <stdlib.h>

static void await_flush(void)
{
	sem_t flushed;
	sem_init(&flushed, 0, 0);
	sem_wait(&flushed); // @wait
}

NATIVE(open)
{
	atexit(await_flush);
}
