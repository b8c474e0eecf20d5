#include <omp.h>

#include "scene.h"

static pthread_mutex_t results = PTHREAD_MUTEX_INITIALIZER;

NATIVE(first)
{
	omp_set_max_active_levels(2);
#pragma omp parallel num_threads(2)
	{
		if (omp_get_thread_num() == 0) {
			pthread_mutex_lock(&results);
			meet();
#pragma omp parallel num_threads(2)
			if (omp_get_thread_num() == 1)
				sleep(100000);
		} else {
			pthread_setname_np(pthread_self(), "outer");
			meet();
			pthread_mutex_lock(&results);
		}
		pthread_mutex_unlock(&results);
	}
}
