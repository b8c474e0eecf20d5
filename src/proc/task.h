/* The small files under /proc/PID and /proc/PID/task/TID. Parsers take the text and return -EINVAL. */
#pragma once

#include "base/vector.h"

/* No kernel gives out a higher pid or tid. */
#define TID_MAX (4 * 1024 * 1024)

/* In ticks of 10 ms. */
struct task_times {
	uint64_t user, kernel;
};

struct task_stat {
	char name[64];
	char state; /* R, S, D, T, t, Z, X */
	pid_t parent;
	struct task_times times;
	bool forked; /* and has not called exec since */
	bool dies_by_signal;
	int exit_status; /* as from waitpid(), or -ENODATA until the thread exits */
	unsigned threads;
	uint64_t start_ticks; /* since boot; with the pid, it names one process for good */
	uint64_t stack_start; /* of the process's first stack; 0 if it is not told */
};
int task_parse_stat(const char *text, struct task_stat *ret);

struct task_schedstat {
	uint64_t cpu_ns;
	uint64_t runs;      /* how often it was given a CPU; always 0 under gVisor */
	uint64_t queued_ns; /* ready to run without a CPU. Each such wait is added only when it ends */
};
/* A turn that was under way at the first reading adds only to the time. */
static inline bool task_ran_between(const struct task_schedstat *before, const struct task_schedstat *after)
{
	return after->runs != before->runs || after->cpu_ns != before->cpu_ns;
}
int task_parse_schedstat(const char *text, struct task_schedstat *ret);

#define SYSCALL_NONE (-1)    /* blocked outside any call, as in a page fault */
#define SYSCALL_RUNNING (-2) /* the other fields are unknown */
#define SYSCALL_UNTOLD (-3)  /* blocked, and the kernel does not say where, as gVisor does not */

struct task_syscall {
	long number;
	uint64_t arguments[6];
	uint64_t sp, pc;
};
int task_parse_syscall(const char *text, struct task_syscall *ret);

#define TASK_GROUPS_MAX 128

struct task_status {
	pid_t tgid, tracer;
	pid_t namespace_tid; /* as the task itself sees it; 0 if the kernel does not say */
	bool nested;         /* it lives in a pid namespace below ours */
	uid_t uid, fs_uid;
	gid_t fs_gid, groups[TASK_GROUPS_MAX];
	size_t group_count;
	uint64_t capabilities; /* the effective set */
	uint64_t sleeps;       /* voluntary context switches */
	uint64_t preemptions;
	uint64_t resident; /* bytes */
	bool has_sigkill;  /* from when one is sent to the process until it is reaped */
	bool dumping_core;
	bool tells_of_cores; /* since Linux 4.15 */
};
int task_parse_status(const char *text, struct task_status *ret);

/* Bytes read plus bytes written, from the "io" file. */
int task_parse_io(const char *text, uint64_t *ret);
/* Only those written, or 0. */
uint64_t task_parse_written(const char *text);

/* Opens /proc/PID. The descriptor goes on naming that process, whoever gets its pid later. */
int proc_open(pid_t pid);

/* These take that descriptor, and a tid, or 0 for the process's own file. A task that is gone gives -ESRCH.
 */
int task_open_file(int proc_fd, pid_t tid, const char *name);
int task_read_file(int proc_fd, pid_t tid, const char *name, char *buffer, size_t size);
int task_read_link(int proc_fd, pid_t tid, const char *name, char *buffer, size_t size);
/* Give it a tid: for a whole process the kernel adds up every thread, and holds a CPU for milliseconds. */
int task_read_stat(int proc_fd, pid_t tid, struct task_stat *ret);
int task_read_status(int proc_fd, pid_t tid, struct task_status *ret);
/* Without that file it counts context switches and ticks, and knows of no wait for a CPU. */
int task_read_schedstat(int proc_fd, pid_t tid, struct task_schedstat *ret);
int task_read_syscall(int proc_fd, pid_t tid, struct task_syscall *ret);

/* Opens the process's "task" folder. From there the kernel finds a thread's file a step sooner. */
int proc_open_tasks(int proc_fd);
int task_open_listed(int tasks_fd, pid_t tid, const char *name);

/* These read through `fd`, which is whatever the opening of that file returned. */
int task_reread_stat(int fd, struct task_stat *ret);
int task_reread_schedstat(int proc_fd, pid_t tid, int fd, struct task_schedstat *ret);
int task_reread_syscall(int proc_fd, pid_t tid, int fd, struct task_syscall *ret);

VECTOR_TYPE(pid_vector, pid_t);

/* The numbered entries of a directory, such as "/proc" or "task", ascending. Replaces the vector's contents.
 */
int proc_list_ids(int dir_fd, const char *path, struct pid_vector *ids);
/* The same for the first `limit` of them. */
int proc_list_some_ids(int dir_fd, const char *path, size_t limit, struct pid_vector *ids);

/* True only if the kernel says so, and not if its files cannot be read for another reason. */
bool task_has_ended(int proc_fd, pid_t tid);

/* Whether all of its threads have, with the same caution. */
bool proc_has_ended(int proc_fd, pid_t pid);

/* Of a thread that has not exited. On older kernels, true too while a signal ends it without a core. */
bool task_is_dumping_core(const struct task_stat *stat, const struct task_status *status);

/* Whether it has a pid namespace other than ours, or may have. */
bool task_is_nested(int proc_fd, pid_t tid);

/* The address of the thread's list of robust mutexes, which libc keeps in its record of the thread; or 0. */
uint64_t task_robust_list(pid_t tid);

/* A thread that has not exited. Once the first thread has, only the others have maps, a root and memory. */
pid_t proc_live_thread(int proc_fd, pid_t pid);
