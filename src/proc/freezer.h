/* Whether a process's cgroup is frozen, or freezing. With cgroup v1 its threads then look stuck in state D.
 */
#pragma once

#include "base/macros.h"

bool proc_is_frozen(int proc_fd, pid_t tid);

/* Takes the text of a "cgroup" file, and the directory where cgroups are mounted. */
bool cgroup_is_frozen(const char *text, const char *mount);
