#include "scene.h"

static pthread_spinlock_t ring_lock;

NATIVE(first)
{
	pthread_spin_init(&ring_lock, PTHREAD_PROCESS_PRIVATE);
	pthread_spin_lock(&ring_lock);
	meet();
	rest();
}

NATIVE(second)
{
	meet();
	pthread_spin_lock(&ring_lock); // @spin
}
