/* Which container a process is in, by its id, from /proc alone. */
#pragma once

#include "base/vector.h"
#include "model/placement.h"

/* Real containers are nested in no more. */
#define CONTAINER_DEPTH_MAX 4

struct container_id {
	char text[CONTAINER_ID_LENGTH + 1];
};

struct container {
	/* The outermost first. Those below it may be a pod's containers, or a container's own. */
	struct {
		struct container_id items[CONTAINER_DEPTH_MAX];
		size_t count;
	} ids;
	char pod_uid[40]; /* empty outside Kubernetes */
	/* Any user can make a cgroup or a mount with another container's id in its name, so an id means
	 * something only in the records of whoever could have made it. 0 is root. */
	uid_t maker;
};

/* Returns false if the process is in none. `cgroups` is the text of its "cgroup" file. */
bool container_find(int proc_fd, pid_t tid, const char *cgroups, struct container *ret);

/* These add what they find to a zeroed container. */
void container_parse_cgroups(const char *text, struct container *container);
void container_parse_mount(char *mountinfo_line, struct container *container);
