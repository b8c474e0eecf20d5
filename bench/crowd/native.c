#include "scene.h"

#include <poll.h>

static NOINLINE void descend(int depth)
{
	if (depth > 0)
		descend(depth - 1);
	else
		poll(NULL, 0, -1);
}

NATIVE(idle)
{
	descend(10);
}

/* It never sleeps, so each of its voluntary context switches is a ptrace stop. */
NATIVE(spin)
{
	pthread_setname_np(pthread_self(), "spinner");
	for (volatile unsigned turns = 0;; turns++)
		continue;
}
