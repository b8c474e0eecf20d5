#include "scene.h"

#include <poll.h>
#include <sched.h>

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

/* Real-time priority keeps the scheduler's own delays out of the heartbeat's gaps. */
NATIVE(takePriority)
{
	pthread_setschedparam(pthread_self(), SCHED_FIFO, &(struct sched_param){.sched_priority = 1});
}

/* It never sleeps, so each of its voluntary context switches is a ptrace stop. */
NATIVE(spin)
{
	pthread_setname_np(pthread_self(), "spinner");
	for (volatile unsigned turns = 0;; turns++)
		continue;
}
