#include "scene.h"

static pthread_mutex_t listeners_lock = PTHREAD_MUTEX_INITIALIZER;

void dispatch(void (*listener)(void))
{
	pthread_mutex_lock(&listeners_lock);
	meet();
	listener(); // @upcall
}

void release(void)
{
	meet();
	pthread_mutex_lock(&listeners_lock); // @lock
}
