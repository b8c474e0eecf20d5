/* Waits that look like a queue behind a stuck owner, and are only a way of being idle. */
#pragma once

#include "model/report.h"

/* The JDK lets one thread at a time listen on a socket or read from a stream. The others queue for its lock,
 * and are as idle as it is. */
bool queues_for_input(const struct thread *waiter, const struct thread *owner);
