#pragma once

#include "stack/snapshot.h"

/* The target's own id for one of its threads, which is how its locks and its JVM record it. Returns -ESRCH if
 * the thread is gone, and -ENODATA if neither the kernel nor the C library tells. */
pid_t tid_in_target(struct snapshot *snapshot, pid_t tid);
