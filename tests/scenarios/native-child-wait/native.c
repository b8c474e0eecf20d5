#include "scene.h"

#include <sys/wait.h>

static pthread_mutex_t compile_lock = PTHREAD_MUTEX_INITIALIZER;

NATIVE(first)
{
	pthread_mutex_lock(&compile_lock);
	pid_t child = fork();
	if (child == 0)
		rest();
	meet();
	waitpid(child, NULL, 0); // @wait
}

NATIVE(second)
{
	meet();
	pthread_mutex_lock(&compile_lock);
}
