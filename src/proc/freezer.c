#include "proc/freezer.h"

#include <fcntl.h>
#include <limits.h>

#include "base/file.h"
#include "base/text.h"
#include "proc/task.h"

static bool cgroup_file_says(const char *mount, const char *hierarchy, const char *group, const char *file,
                             const char *prefix)
{
	char path[PATH_MAX], text[16];
	snprintf(path, sizeof(path), "%s%s%s/%s", mount, hierarchy, group, file);
	return read_text_at(AT_FDCWD, path, text, sizeof(text)) > 0 && starts_with(text, prefix);
}

/* cgroup.events would say it in one read, but only once every thread has stopped, and one in D never does. */
static bool unified_is_frozen(const char *mount, char *group, bool hybrid)
{
	for (char *slash; (slash = strrchr(group, '/')); *slash = '\0')
		if (cgroup_file_says(mount, hybrid ? "/unified" : "", group, "cgroup.freeze", "1"))
			return true;
	return false;
}

bool cgroup_is_frozen(const char *text, const char *mount)
{
	_cleanup_(freep) char *copy = xstrdup(text);
	bool hybrid = contains(text, ":name=systemd:");
	for (char *rest = copy, *line; (line = strsep(&rest, "\n"));) {
		strsep(&line, ":");
		const char *controllers = strsep(&line, ":");
		if (line && streq(controllers, "") && unified_is_frozen(mount, line, hybrid))
			return true;
		/* FROZEN or FREEZING, a parent's included. */
		if (line && contains(controllers, "freezer") &&
		    cgroup_file_says(mount, "/freezer", line, "freezer.state", "F"))
			return true;
	}
	return false;
}

bool proc_is_frozen(int proc_fd, pid_t tid)
{
	char text[2 * PATH_MAX];
	return task_read_file(proc_fd, tid, "cgroup", text, sizeof(text)) > 0 &&
	       cgroup_is_frozen(text, "/sys/fs/cgroup");
}
