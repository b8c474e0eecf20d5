/* No JVM: two threads in a mutex cycle. With the argument "leave" the first thread then exits; with any other
 * it loads the library of that name. */
#include "scene.h"

#include <dlfcn.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>

static pthread_mutex_t locks[2] = {PTHREAD_MUTEX_INITIALIZER, PTHREAD_MUTEX_INITIALIZER};

static void *take_both(void *first)
{
	pthread_mutex_lock(first);
	meet();
	pthread_mutex_lock(first == &locks[0] ? &locks[1] : &locks[0]);
	return NULL;
}

int main(int argc, char **argv)
{
	bool leave = argc > 1 && strcmp(argv[1], "leave") == 0;
	if (argc > 1 && !leave && !dlopen(argv[1], RTLD_NOW))
		return 1;
	start_thread("left", take_both, &locks[0]);
	start_thread("right", take_both, &locks[1]);
	while (locks[0].__data.__lock != 2 || locks[1].__data.__lock != 2) /* 2: someone waits */
		usleep(1000);
	dprintf(STDOUT_FILENO, "READY\n");
	if (leave)
		pthread_exit(NULL);
	rest();
}
