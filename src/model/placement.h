/* Where a process runs: its host, and its container and pod if it has them. */
#pragma once

#include "base/arena.h"

#define CONTAINER_ID_LENGTH 64
/* As "docker ps" shows an id. */
#define CONTAINER_ID_SHOWN 12

/* Each may be NULL. */
struct placement {
	const char *host;
	const char *container; /* its name, or else the start of its id */
	const char *pod, *namespace;
	const char *container_id; /* whole; only for matches, so a report that was read back has none */
};

/* "prod/shop-7d9f/app" in a pod, "shop" in another container, and else NULL. */
const char *placement_container_path(struct arena *arena, const struct placement *place);

/* Whether it is in a container that goes by its id. */
bool placement_lacks_name(const struct placement *place);

/* Whether the pattern matches the pod's name, or with a slash in it, "namespace/pod". */
bool placement_is_pod(const struct placement *place, const char *pattern);
/* The same for the container's name, or its path. The start of its id matches too. */
bool placement_is_container(const struct placement *place, const char *pattern);

/* Where the container's id starts in the name of its cgroup, or NULL if that is no container's. */
const char *container_id_in(const char *cgroup_name);

/* NULL for a scope that a runtime made for one container: it says no more than the container's name, and is
 * new at each restart. */
const char *unit_unless_container(const char *unit);
