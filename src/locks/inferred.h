/* Locks that record no owner. One is named only if exactly one thread's stack shows that it is inside. */
#pragma once

#include "locks/futex-wait.h"

/* Whether that native frame shows the thread to hold the lock. */
typedef bool holder_test(struct futex_wait *futex, const struct snapshot_thread *thread,
                         const struct stack_frame *frame);

void infer_owner(struct futex_wait *futex, holder_test *is_inside);

/* Makes it a wait for pthread_once, if a thread runs the routine or the waiter's own call has that name. */
bool infer_once(struct futex_wait *futex, holder_test *runs_once_routine);
