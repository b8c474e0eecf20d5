#include "proc/freezer.h"

#include "base/text.h"
#include "proc/task.h"

static bool file_says(const struct cgroup *group, const char *name, const char *prefix)
{
	char text[16];
	return cgroup_read_file(group, name, text, sizeof(text)) > 0 && starts_with(text, prefix);
}

bool cgroup_is_frozen(const struct cgroup *group)
{
	/* FROZEN or FREEZING, a parent's included. */
	if (group->hierarchy == CGROUP_V1_FREEZER)
		return file_says(group, "freezer.state", "F");
	/* cgroup.events would say it in one read, but only once every thread has stopped, and one in D never
	 * does. */
	struct cgroup above = *group;
	while (!file_says(&above, "cgroup.freeze", "1"))
		if (!cgroup_go_up(&above))
			return false;
	return true;
}

/* Our own group runs, and is better not searched for: that reads its cgroup.procs, for which cgroup v1 goes
 * through each of the target's threads in one call and keeps a CPU from it for milliseconds. */
static bool is_frozen_in(const char *text, enum cgroup_hierarchy hierarchy)
{
	struct cgroup group;
	return !cgroup_is_ours(text, hierarchy) && cgroup_find(text, hierarchy, &group) &&
	       cgroup_is_frozen(&group);
}

bool cgroups_are_frozen(const char *text)
{
	return is_frozen_in(text, CGROUP_V2) || is_frozen_in(text, CGROUP_V1_FREEZER);
}

bool proc_is_frozen(int proc_fd, pid_t tid)
{
	char text[CGROUP_TEXT_SIZE];
	return task_read_file(proc_fd, tid, "cgroup", text, sizeof(text)) > 0 && cgroups_are_frozen(text);
}
