/* What a waiting thread waits for, told by its frames. */
#pragma once

#include "model/report.h"

/* The object of a wait in a saved dump, which does not say whose socket it is. */
#define AWAITED_SOCKET "a socket"

/* Whether it is known to wait for work: for a task, an item of a queue, a connection or an event. */
bool thread_is_idle(const struct thread *thread);
/* The same, for work that only this process can give it. */
bool thread_awaits_task(const struct thread *thread);
/* Whether it waits for a future, a latch or a reply on a socket. */
bool thread_awaits_answer(const struct thread *thread);
