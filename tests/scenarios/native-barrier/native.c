#include "scene.h"

static pthread_barrier_t step_done;

NATIVE(first)
{
	pthread_barrier_init(&step_done, NULL, 2);
	pthread_barrier_wait(&step_done); // @wait
}
