#include "scene.h"

static pthread_mutex_t session_lock = PTHREAD_MUTEX_INITIALIZER;

NATIVE(enter)
{
	pthread_mutex_lock(&session_lock);
}
