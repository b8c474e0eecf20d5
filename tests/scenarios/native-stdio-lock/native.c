#include "scene.h"

#include <stdio.h>

static pthread_mutex_t stats_lock = PTHREAD_MUTEX_INITIALIZER;

NATIVE(first)
{
	flockfile(stderr);
	meet();
	pthread_mutex_lock(&stats_lock);
}

NATIVE(second)
{
	pthread_mutex_lock(&stats_lock);
	meet();
	fputs("counted\n", stderr); // @print
}
