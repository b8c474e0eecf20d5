/* A thread of ours that sleeps until a process begins to exit, and then reads how it ends.
 *
 * A pidfd is ready only when the process is a zombie, and by then a prompt parent has reaped it, which before
 * Linux 6.15 takes the status with it. Its cgroup may be removed as soon. The kernel frees the process's
 * memory before that, and those milliseconds are the witness's head start. */
#pragma once

#include "base/macros.h"

/* Each is negative if it is unknown. */
struct testimony {
	int status;    /* as from waitpid() */
	int oom_kills; /* in the cgroup */
};
#define NO_TESTIMONY ((struct testimony){-ENODATA, -ENODATA})

/* It wakes when thread `tid` exits. The descriptors must stay open until witness_stop, and the second may be
 * -1. Returns NULL if no thread can be started, or it would lend that one a real-time priority. */
struct witness *witness_start(int proc_fd, pid_t tid, int oom_kills_fd);
/* Whether the thread has exited by itself, and left its process to go on. */
bool witness_needs_other_thread(const struct witness *witness);
/* Frees it. Takes NULL. */
struct testimony witness_stop(struct witness *witness);
