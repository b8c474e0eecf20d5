/* Which threads can never move: those that are left once every thread is removed that does not wait, can
 * time out, or waits for threads that can move. A deadlock is a cycle among them. */
#pragma once

#include "base/vector.h"
#include "model/wait.h"

struct thread_wait {
	pid_t tid;
	const struct wait *wait; /* NULL if it has none */

	/* Filled in by find_stuck_threads. */
	bool stuck;
	/* Which of several owners leads to the cause; 0 if that makes no difference. Where all must move, it
	 * is the first that is stuck. Where any will do, it is the first that is no worse off than the
	 * waiter, and if possible does not wait for the same thing. */
	pid_t followed;
};
VECTOR_TYPE(thread_waits, struct thread_wait);

/* An owner that is not among the threads is taken to move. */
void find_stuck_threads(struct thread_waits *threads);
