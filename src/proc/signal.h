/* Signals by number, where the kernel has no pidfd, and yet never to a later owner of that number. */
#pragma once

#include "proc/task.h"

/* `proc_fd` names the process. Call this in a child that exits next, since the process stays traced until
 * then. Returns -ESRCH if it has ended, and -EBUSY if none of its threads can be traced. */
int proc_signal_as_tracer(int proc_fd, pid_t pid, int number);
