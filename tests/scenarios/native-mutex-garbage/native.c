#include "scene.h"

#include <stdlib.h>
#include <string.h>

NATIVE(nodeDone)
{
	pthread_mutex_t *leftover = calloc(1, sizeof(pthread_mutex_t));
	memset(leftover, 0x5a, 16);
	pthread_mutex_lock(leftover); // @lock
}
