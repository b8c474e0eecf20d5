#include "scene.h"

static pthread_mutex_t queue_lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_spinlock_t ring_lock;

NATIVE(poll)
{
	pthread_spin_init(&ring_lock, PTHREAD_PROCESS_PRIVATE);
	pthread_mutex_lock(&queue_lock);
	pthread_spin_lock(&ring_lock);
	pthread_spin_lock(&ring_lock);
}

NATIVE(submit)
{
	pthread_mutex_lock(&queue_lock);
}
