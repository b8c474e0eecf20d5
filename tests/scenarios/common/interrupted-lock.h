/* A thread that waits for a mutex, and meanwhile blocks in a signal handler's large write. */
#pragma once

#include <signal.h>
#include <stdio.h>

#include "scene.h"

static pthread_mutex_t interrupted_lock = PTHREAD_MUTEX_INITIALIZER;

static void write_in_handler(int number)
{
	static char bytes[1 << 20];
	int ends[2];
	if (pipe(ends) == 0)
		dprintf(STDOUT_FILENO, "HARMED write returned %zd\n", write(ends[1], bytes, sizeof bytes));
}

static void *hold_and_interrupt(void *waiter)
{
	pthread_mutex_lock(&interrupted_lock);
	meet();
	/* A waiter makes the lock's first word 2. */
	while (*(volatile int *)&interrupted_lock != 2)
		usleep(1000);
	pthread_kill((pthread_t)waiter, SIGUSR1);
	rest();
}

static NOINLINE void wait_for_lock_and_write_in_handler(int flags)
{
	sigaction(SIGUSR1, &(struct sigaction){.sa_handler = write_in_handler, .sa_flags = flags}, NULL);
	start_thread("interrupter", hold_and_interrupt, (void *)pthread_self());
	meet();
	pthread_mutex_lock(&interrupted_lock);
	rest();
}
