/* A stand-in for NVIDIA's driver, and no part of it: it needs no GPU, and its "kernels" are only times. Like
 * the driver, it spins through changing code or sleeps on a semaphore, and runs callbacks on a thread of its
 * own. */
#include <semaphore.h>
#include <stdbool.h>
#include <stdlib.h>
#include <time.h>

#include "scene.h"

static struct timespec done_at;
static volatile bool callback_runs;

static NOINLINE bool is_done(void)
{
	struct timespec now;
	clock_gettime(CLOCK_REALTIME, &now);
	return !callback_runs && (now.tv_sec > done_at.tv_sec ||
	                          (now.tv_sec == done_at.tv_sec && now.tv_nsec >= done_at.tv_nsec));
}

void cuLaunchKernel(long milliseconds)
{
	/* A real launch takes some microseconds too. */
	for (int i = 0; i < 50; i++)
		getppid();
	clock_gettime(CLOCK_REALTIME, &done_at);
	long nanoseconds = done_at.tv_nsec + milliseconds % 1000 * 1000000;
	done_at = (struct timespec){done_at.tv_sec + milliseconds / 1000 + nanoseconds / 1000000000,
	                            nanoseconds % 1000000000};
}

static void *run_callback(void *callback)
{
	((void (*)(void))callback)();
	callback_runs = false;
	return NULL;
}

void cuLaunchHostFunc(void (*callback)(void))
{
	callback_runs = true;
	start_thread("driver", run_callback, callback);
}

void cuStreamSynchronize(void)
{
	sem_t never;
	sem_init(&never, 0, 0);
	if (getenv("DRIVER_SLEEPS"))
		sem_timedwait(&never, &done_at);
	while (!is_done())
		continue;
}
