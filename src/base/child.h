/* Disposable child processes, for work that a target could make crash, hang or grow. */
#pragma once

#include "base/macros.h"

/* Runs `work` in a child, whose exit status is what it returns. The child has default signal handling, gets
 * SIGTERM when its parent dies, and may allocate `memory_cap` bytes (0: no cap). Returns its pid. */
pid_t child_start(int (*work)(void *context), void *context, size_t memory_cap);

/* Returns the child's exit status, -ETIMEDOUT if it had to be killed, or -ECANCELED if a signal ended it. */
int child_wait(pid_t pid, uint64_t timeout_us);
