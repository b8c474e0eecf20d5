#include "scene.h"

#include <stdio.h>

static pthread_mutex_t agent_lock = PTHREAD_MUTEX_INITIALIZER;

JNIEXPORT jint JNICALL Agent_OnLoad(JavaVM *vm, char *options, void *reserved)
{
	pthread_setname_np(pthread_self(), "starter");
	pthread_mutex_lock(&agent_lock);
	dprintf(STDOUT_FILENO, "READY\n");
	return pthread_mutex_lock(&agent_lock); // @again
}
