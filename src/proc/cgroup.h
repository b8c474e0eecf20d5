/* Where a process's cgroup is. Its "cgroup" file gives paths from the root of our own cgroup namespace, which
 * in a container is neither the top of the tree nor mounted with its surroundings. */
#pragma once

#include <limits.h>

#include "base/macros.h"

/* Room for the text of a "cgroup" file. */
#define CGROUP_TEXT_SIZE (2 * PATH_MAX)

/* "0::/system.slice/shop.service", or with cgroup v1, "4:cpu,cpuacct:/system.slice/shop.service" */
struct cgroup_line {
	const char *controllers; /* empty for cgroup v2 */
	char *path;              /* starts with "/.." if it lies outside our namespace */
};
/* Cuts the next line out of the text of a "cgroup" file, which it changes, and moves the cursor on. */
bool cgroup_next_line(char **cursor, struct cgroup_line *ret);

enum cgroup_hierarchy {
	CGROUP_V2,
	CGROUP_V1_MEMORY,
	CGROUP_V1_FREEZER,
	CGROUP_HIERARCHIES,
};

struct cgroup {
	enum cgroup_hierarchy hierarchy;
	char directory[PATH_MAX];
	size_t mount_length; /* how much of that is the top of the tree */
};

/* The group that the text of a process's "cgroup" file names. False if it is out of our sight. */
bool cgroup_find(const char *text, enum cgroup_hierarchy hierarchy, struct cgroup *ret);
/* Whether that group is the one that jhang started in. */
bool cgroup_is_ours(const char *text, enum cgroup_hierarchy hierarchy);
/* To its parent. False at the top. */
bool cgroup_go_up(struct cgroup *group);

int cgroup_open_file(const struct cgroup *group, const char *name);
int cgroup_read_file(const struct cgroup *group, const char *name, char *buffer, size_t size);

/* The two steps of cgroup_find. The first finds the root of our namespace below a directory such as
 * /sys/fs/cgroup, given our own "cgroup" file. The second goes from there to the group in another's. */
bool cgroup_find_root(const char *mounts, const char *own_text, enum cgroup_hierarchy hierarchy,
                      struct cgroup *ret);
bool cgroup_follow(struct cgroup *group, const char *text);
