/* What only the kernel can tell of a live target. For a core file, each of these says that it does not know.
 * Text is valid UTF-8 in the arena. */
#pragma once

#include "capture/offspring.h"
#include "capture/target.h"
#include "proc/connection.h"
#include "proc/far-ends.h"
#include "proc/sockets.h"

/* The table, and which parts of it have been read. A zeroed one is empty. */
struct known_sockets {
	struct socket_table table;
	bool has_unix, has_internet;
};

/* Answers that take long to get, kept for one look at the process. A zeroed one is empty. */
struct kernel_answers {
	struct known_sockets sockets;
	struct connection_reader connections;
	struct offspring offspring;
	struct map file_holders; /* from a file_identity() to a pid_t */
};

void kernel_answers_done(struct kernel_answers *answers);

/* A path or a peer for one of the thread's descriptors, or NULL. */
const char *kernel_descriptor_name(const struct target *target, struct kernel_answers *answers, pid_t tid,
                                   int fd, struct arena *arena);

/* Whether that descriptor of the process is a pipe or a socket. */
bool kernel_channel(const struct target *target, int fd, struct channel *ret);

/* One socket of the target's network namespace, or NULL; and all of those for TCP and UDP. */
const struct socket_row *kernel_socket(const struct target *target, struct kernel_answers *answers,
                                       uint64_t inode);
const struct socket_table *kernel_sockets(const struct target *target, struct kernel_answers *answers);

/* What only the socket itself can tell. Returns false if it cannot be asked without harm. */
bool kernel_connection(const struct target *target, struct kernel_answers *answers,
                       const struct channel *socket, struct connection *ret);

/* Fills in who has each of those ends. This searches all processes, so gather the questions first. */
void kernel_find_far_ends(const struct target *target, struct far_ends *ends);

/* The processes that the target started, and theirs. */
struct offspring *kernel_offspring(const struct target *target, struct kernel_answers *answers);

/* The process that holds the lock which the thread awaits on that descriptor, or 0. */
pid_t kernel_file_lock_holder(const struct target *target, struct kernel_answers *answers, pid_t tid, int fd);

/* How many sockets have input for that epoll descriptor. */
size_t kernel_unread_sockets(const struct target *target, struct kernel_answers *answers, int epoll_fd);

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
/* By a signal, a debugger or its cgroup's freezer. */
bool kernel_process_is_stopped(pid_t pid);
