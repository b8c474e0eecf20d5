/* Whether a process's cgroup is frozen, or freezing. With cgroup v1 its threads then look stuck in state D.
 */
#pragma once

#include "proc/cgroup.h"

bool proc_is_frozen(int proc_fd, pid_t tid);
/* Takes the text of its "cgroup" file. */
bool cgroups_are_frozen(const char *text);
bool cgroup_is_frozen(const struct cgroup *group);
