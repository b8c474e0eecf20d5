/* What the kernel's memory controller says of a cgroup, in either version. */
#pragma once

#include "proc/cgroup.h"

/* The group that is charged for a process, by the text of its "cgroup" file. */
bool cgroup_find_memory(const char *text, struct cgroup *ret);

/* The lowest limit of the group and those above it, in bytes, or 0 for none. */
uint64_t cgroup_memory_limit(const struct cgroup *group);

/* With cgroup v2, the descriptor has EPOLLPRI whenever the group meets its limit or has a kill. */
int cgroup_open_oom_kills(const struct cgroup *group);
/* How many of the group's processes the kernel has killed for memory, whatever ran out. It counts each just
 * before it sends the signal, since Linux 4.13. This allocates nothing. */
int cgroup_read_oom_kills(int fd);
