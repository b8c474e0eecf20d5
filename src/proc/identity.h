/* Which processes are JVMs, and what to call them, without reading their memory. */
#pragma once

#include "model/report.h"
#include "proc/task.h"

/* Whether the thread has let go of the process's memory, which empties maps, cmdline and environ. */
bool proc_is_exiting(int proc_fd, pid_t tid);

/* Whether libjvm.so is mapped, whatever the executable is called. `tid` as for task_read_file.
 * Returns -ESRCH for a process that is exiting. */
int proc_is_jvm(int proc_fd, pid_t tid);

/* Fills in pid, uid, exe, unit and, for a Java launcher, main_class. */
int proc_identify(int proc_fd, pid_t pid, struct arena *arena, struct process_info *ret);

/* For a process in a container this reads the node's files, which can take seconds. */
struct placement proc_find_place(int proc_fd, pid_t pid, struct arena *arena);

/* The systemd unit in the text of a "cgroup" file, or NULL. */
const char *cgroup_parse_unit(const char *text, struct arena *arena);

/* The main class, module or jar in a launcher's NUL-separated arguments, or NULL. Never an option's value
 * or a program argument, which may be secret. */
const char *cmdline_parse_main_class(const char *text, size_t size, struct arena *arena);
