#include <omp.h>
#include <stdlib.h>
#include <string.h>

#include "scene.h"

static pthread_mutex_t results = PTHREAD_MUTEX_INITIALIZER;

static NOINLINE void do_share(const char *way)
{
	pthread_setname_np(pthread_self(), "straggler");
	if (strcmp(way, "stays") == 0)
		rest();
	if (strcmp(way, "locks") == 0)
		pthread_mutex_lock(&results);
	usleep(50000);
}

NATIVE(first)
{
	const char *way = getenv("STRAGGLER") ?: "comes";
	pthread_mutex_lock(&results);
	for (;;) {
#pragma omp parallel num_threads(3)
		{
			if (omp_get_thread_num() == 2)
				do_share(way);
#pragma omp barrier
			usleep(1000);
		}
	}
}
