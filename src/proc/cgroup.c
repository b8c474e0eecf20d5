#include "proc/cgroup.h"

#include <fcntl.h>
#include <sys/stat.h>

#include "base/alloc.h"
#include "base/file.h"
#include "base/text.h"

#define SEARCH_DEPTH_MAX 16
#define PROCESS_LIST_MAX (32 * MIB)

static const char *const controller_names[CGROUP_HIERARCHIES] = {
	[CGROUP_V2] = "",
	[CGROUP_V1_MEMORY] = "memory",
	[CGROUP_V1_FREEZER] = "freezer",
};

bool cgroup_next_line(char **cursor, struct cgroup_line *ret)
{
	for (char *line; (line = strsep(cursor, "\n"));) {
		strsep(&line, ":");
		const char *controllers = strsep(&line, ":");
		if (line) {
			*ret = (struct cgroup_line){controllers, line};
			return true;
		}
	}
	return false;
}

/* Or NULL. The caller frees it. */
static char *path_in(const char *text, enum cgroup_hierarchy hierarchy)
{
	_cleanup_(freep) char *copy = xstrdup(text);
	const char *name = controller_names[hierarchy];
	struct cgroup_line line;
	for (char *cursor = copy; cgroup_next_line(&cursor, &line);)
		if (*name ? contains(line.controllers, name) && !starts_with(line.controllers, "name=")
		          : !*line.controllers)
			return xstrdup(line.path);
	return NULL;
}

bool cgroup_go_up(struct cgroup *group)
{
	char *slash = strrchr(group->directory + group->mount_length, '/');
	if (slash)
		*slash = '\0';
	return slash;
}

static bool go_down(struct cgroup *group, const char *name)
{
	size_t length = strlen(group->directory);
	if (length + 1 + strlen(name) >= sizeof(group->directory))
		return false;
	snprintf(group->directory + length, sizeof(group->directory) - length, "/%s", name);
	return true;
}

bool cgroup_follow(struct cgroup *group, const char *text)
{
	_cleanup_(freep) char *path = path_in(text, group->hierarchy);
	for (char *rest = path, *name; (name = strsep(&rest, "/"));)
		if (*name && !(streq(name, "..") ? cgroup_go_up(group) : go_down(group, name)))
			return false;
	return path;
}

int cgroup_open_file(const struct cgroup *group, const char *name)
{
	_cleanup_(freep) char *path = xasprintf("%s/%s", group->directory, name);
	int fd = open(path, O_RDONLY | O_NONBLOCK | O_NOFOLLOW | O_CLOEXEC);
	return fd < 0 ? negative_errno() : fd;
}

int cgroup_read_file(const struct cgroup *group, const char *name, char *buffer, size_t size)
{
	_cleanup_(closep) int fd = cgroup_open_file(group, name);
	return fd < 0 ? fd : pread_text(fd, buffer, size);
}

/* Whether our own "cgroup" file leads from there to a group that lists us. */
static bool is_our_root(const struct cgroup *candidate, const char *own_text)
{
	struct cgroup own = *candidate;
	_cleanup_(closep) int fd =
		cgroup_follow(&own, own_text) ? cgroup_open_file(&own, "cgroup.procs") : -1;
	_cleanup_(freep) char *list = NULL;
	if (fd < 0 || read_all(fd, PROCESS_LIST_MAX, &list, NULL) < 0)
		return false;
	pid_t pid, own_pid = getpid();
	for (char *rest = list, *line; (line = strsep(&rest, "\n"));)
		if (parse_pid(line, &pid) >= 0 && pid == own_pid)
			return true;
	return false;
}

/* Another hierarchy may be mounted on a group, and its top lists every process. */
static bool is_subgroup(DIR *directory, const struct dirent *entry)
{
	struct stat parent, child;
	return entry->d_type == DT_DIR && !equals_any(entry->d_name, STRINGS(".", "..")) &&
	       fstat(dirfd(directory), &parent) == 0 &&
	       fstatat(dirfd(directory), entry->d_name, &child, 0) == 0 && child.st_dev == parent.st_dev;
}

/* The kernel does not give the names that lie above the root of a namespace. */
static bool search_for_root(struct cgroup *group, const char *own_text, unsigned depth)
{
	if (is_our_root(group, own_text))
		return true;
	_cleanup_(closedirp) DIR *directory = depth < SEARCH_DEPTH_MAX ? opendir(group->directory) : NULL;
	for (const struct dirent *entry; directory && (entry = readdir(directory));) {
		if (!is_subgroup(directory, entry) || !go_down(group, entry->d_name))
			continue;
		if (search_for_root(group, own_text, depth + 1))
			return true;
		cgroup_go_up(group);
	}
	return false;
}

static bool find_mount(const char *mounts, const char *name, struct cgroup *group)
{
	snprintf(group->directory, sizeof(group->directory), "%s/%s", mounts, name);
	group->mount_length = strlen(group->directory);
	_cleanup_(closep) int fd = cgroup_open_file(group, "cgroup.procs");
	return fd >= 0;
}

bool cgroup_find_root(const char *mounts, const char *own_text, enum cgroup_hierarchy hierarchy,
                      struct cgroup *ret)
{
	ret->hierarchy = hierarchy;
	bool is_mounted = find_mount(mounts, controller_names[hierarchy], ret) ||
	                  (hierarchy == CGROUP_V2 && find_mount(mounts, "unified", ret));
	return is_mounted && search_for_root(ret, own_text, 0);
}

/* In a pod that shares the node's pids, the first process has the whole tree mounted. */
static const struct cgroup *own_root(enum cgroup_hierarchy hierarchy)
{
	static struct {
		bool searched, found;
		struct cgroup group;
	} roots[CGROUP_HIERARCHIES];
	typeof(*roots) *root = &roots[hierarchy];
	char text[CGROUP_TEXT_SIZE];
	if (!root->searched && read_text_at(AT_FDCWD, "/proc/self/cgroup", text, sizeof(text)) > 0) {
		root->searched = true;
		root->found = cgroup_find_root("/proc/1/root/sys/fs/cgroup", text, hierarchy, &root->group) ||
		              cgroup_find_root("/sys/fs/cgroup", text, hierarchy, &root->group);
	}
	return root->found ? &root->group : NULL;
}

bool cgroup_find(const char *text, enum cgroup_hierarchy hierarchy, struct cgroup *ret)
{
	_cleanup_(freep) char *path = path_in(text, hierarchy);
	const struct cgroup *root = path ? own_root(hierarchy) : NULL;
	if (!root)
		return false;
	*ret = *root;
	return cgroup_follow(ret, text);
}

bool cgroup_is_ours(const char *text, enum cgroup_hierarchy hierarchy)
{
	static char own_text[CGROUP_TEXT_SIZE];
	if (!*own_text)
		read_text_at(AT_FDCWD, "/proc/self/cgroup", own_text, sizeof(own_text));
	_cleanup_(freep) char *path = path_in(text, hierarchy), *own = path_in(own_text, hierarchy);
	return path && streq(path, own);
}
