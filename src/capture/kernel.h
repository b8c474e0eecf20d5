/* What only the kernel can tell of a live target. For a core file, each of these says that it does not know.
 * Text is valid UTF-8 in the arena. */
#pragma once

#include "capture/target.h"
#include "proc/sockets.h"

/* Answers that take long to get, kept for one look at the process. A zeroed one is empty. */
struct kernel_answers {
	struct socket_names sockets;
	struct map file_holders; /* from a file_identity() to a pid_t */
};

void kernel_answers_done(struct kernel_answers *answers);

/* A path or a peer for one of the thread's descriptors, or NULL. */
const char *kernel_descriptor_name(const struct target *target, struct kernel_answers *answers, pid_t tid,
                                   int fd, struct arena *arena);

/* The process that holds the lock which the thread awaits on that descriptor, or 0. */
pid_t kernel_file_lock_holder(const struct target *target, struct kernel_answers *answers, pid_t tid, int fd);

/* The kernel function that the thread sleeps in, or NULL. */
const char *kernel_wait_channel(const struct target *target, pid_t tid, struct arena *arena);

/* Whether it is known to be neither on a CPU nor waiting for one, at this instant. */
bool kernel_thread_is_asleep(const struct target *target, pid_t tid);
/* True only if that is certain. */
bool kernel_thread_has_ended(const struct target *target, pid_t tid);
int kernel_list_threads(const struct target *target, struct pid_vector *tids);

/* The thread's id in its own pid namespace: 0 before Linux 4.1, and -ESRCH if it is gone. */
pid_t kernel_inner_tid(const struct target *target, pid_t tid);

/* An address in the C library's record of the thread, just above its stack; or 0. */
uint64_t kernel_robust_list(const struct target *target, pid_t tid);

/* Whether the process was forked without an exec, and the thread that did it lives on. */
bool kernel_forking_thread_lives(const struct target *target);

/* Whether a process in another pid namespace maps that shared memory too. */
bool kernel_shares_across_namespaces(struct target *target, const struct mapping *mapping);

/* For a tid that was found in shared memory: the process that has that thread, 0 if it is certain to have
 * ended, or -ENODATA. */
pid_t kernel_find_sharer(const struct mapping *mapping, pid_t tid);

/* Of any process, or NULL. */
const char *kernel_process_name(pid_t pid, struct arena *arena);
