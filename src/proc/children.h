/* The children of a process. */
#pragma once

#include "proc/task.h"

/* Appends them. Where the kernel keeps no such lists (CONFIG_PROC_CHILDREN), those of the last few seconds
 * may be missing. The caller should check each one's parent, since it may have ended. */
void proc_list_children(int proc_fd, pid_t pid, struct pid_vector *children);
