#include "scene.h"

#include <sys/mman.h>

NATIVE(first)
{
	struct {
		pthread_mutex_t lock;
		_Atomic int taken;
	} *shared = mmap(NULL, sizeof(*shared), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	pthread_mutexattr_t attributes;
	pthread_mutexattr_init(&attributes);
	pthread_mutexattr_setpshared(&attributes, PTHREAD_PROCESS_SHARED);
	pthread_mutex_init(&shared->lock, &attributes);
	if (fork() == 0) {
		pthread_mutex_lock(&shared->lock);
		shared->taken = 1;
		rest();
	}
	while (!shared->taken)
		usleep(1000);
	pthread_mutex_lock(&shared->lock); // @lock
}
