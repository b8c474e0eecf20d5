/* A library whose last function ends in a jump to the C library. */
#include <pthread.h>

void relock(pthread_mutex_t *mutex)
{
	pthread_mutex_lock(mutex);
}
