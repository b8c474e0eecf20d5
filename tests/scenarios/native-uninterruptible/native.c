#include "scene.h"

#include <sched.h>
#include <signal.h>

static pthread_mutex_t spawn_lock = PTHREAD_MUTEX_INITIALIZER;

static int never_execs(void *unused)
{
	for (;;)
		pause();
}

NATIVE(spawn)
{
	static char stack[65536] __attribute__((aligned(16)));
	pthread_mutex_lock(&spawn_lock);
	clone(never_execs, stack + sizeof stack, CLONE_VM | CLONE_VFORK | SIGCHLD, NULL);
}
