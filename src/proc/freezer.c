#include "proc/freezer.h"

#include <fcntl.h>

#include "base/file.h"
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

bool cgroups_are_frozen(const char *text)
{
	struct cgroup group;
	return (cgroup_find(text, CGROUP_V2, &group) && cgroup_is_frozen(&group)) ||
	       (cgroup_find(text, CGROUP_V1_FREEZER, &group) && cgroup_is_frozen(&group));
}

bool proc_is_frozen(int proc_fd, pid_t tid)
{
	char text[CGROUP_TEXT_SIZE], own[CGROUP_TEXT_SIZE];
	if (task_read_file(proc_fd, tid, "cgroup", text, sizeof(text)) <= 0)
		return false;
	/* Our own groups run. To find their files, the kernel would go through all of the target's threads in
	 * one call, and keep a CPU from it for milliseconds. */
	read_text_at(AT_FDCWD, "/proc/self/cgroup", own, sizeof(own));
	return !streq(text, own) && cgroups_are_frozen(text);
}
