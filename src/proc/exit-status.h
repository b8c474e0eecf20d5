/* How a process ended that is not our child. A status is as from waitpid(), and -ENODATA if it is unknown. */
#pragma once

/* From when its first thread exits until its parent reaps it. It is 0 without the right to trace it, and
 * before Linux 5.17 it may not say that a core was dumped. This allocates nothing. */
int proc_exit_status(int proc_fd);
/* Once its parent has reaped it, since Linux 6.15. */
int pidfd_exit_status(int pidfd);
