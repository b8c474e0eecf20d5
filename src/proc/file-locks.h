/* Who holds a file lock, from /proc/locks. */
#pragma once

#include "base/macros.h"

/* An open file description's lock belongs to no one process, so the kernel prints this as its pid. */
#define FILE_LOCK_NO_PID (-1)

/* The pid of the holder that `waiter` is queued behind on that inode: 0 if there is none. */
pid_t file_locks_parse_holder(const char *text, uint64_t inode, pid_t waiter);

/* Equal for descriptors of one file. 0 if there is no such descriptor. */
uint64_t file_identity(int proc_fd, pid_t tid, int fd);

/* The process that holds the lock which a thread of `pid` awaits on its descriptor `fd`, or 0. */
pid_t file_lock_holder(int proc_fd, pid_t pid, pid_t tid, int fd);
