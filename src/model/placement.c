#include "model/placement.h"

#include "base/alloc.h"
#include "base/text.h"

#define ID_DIGITS "0123456789abcdef"

const char *placement_container_path(struct arena *arena, const struct placement *place)
{
	if (!place->pod || !place->namespace || !place->container)
		return place->container;
	return arena_printf(arena, "%s/%s/%s", place->namespace, place->pod, place->container);
}

bool placement_lacks_name(const struct placement *place)
{
	return place->container && strlen(place->container) == CONTAINER_ID_SHOWN &&
	       strspn(place->container, ID_DIGITS) == CONTAINER_ID_SHOWN;
}

bool placement_is_pod(const struct placement *place, const char *pattern)
{
	if (!contains(pattern, "/") || !place->pod || !place->namespace)
		return glob_matches(pattern, place->pod);
	_cleanup_(freep) char *path = xasprintf("%s/%s", place->namespace, place->pod);
	return glob_matches(pattern, path);
}

bool placement_is_container(const struct placement *place, const char *pattern)
{
	if (strlen(pattern) >= CONTAINER_ID_SHOWN && starts_with(place->container_id, pattern))
		return true;
	_cleanup_(arena_done) struct arena arena = {0};
	return glob_matches(pattern, contains(pattern, "/") ? placement_container_path(&arena, place)
	                                                    : place->container);
}

/* The systemd driver makes RUNTIME-ID.scope, and the cgroupfs driver ID or RUNTIME-ID. Where the kubelet and
 * containerd disagree on the driver, it is SLICE:cri-containerd:ID. */
const char *container_id_in(const char *cgroup_name)
{
	size_t length = strlen(cgroup_name) - (ends_with(cgroup_name, ".scope") ? strlen(".scope") : 0);
	/* conmon supervises a container of Podman or CRI-O from outside. */
	if (length < CONTAINER_ID_LENGTH || contains(cgroup_name, "-conmon-"))
		return NULL;
	const char *id = cgroup_name + length - CONTAINER_ID_LENGTH;
	bool stands_apart = id == cgroup_name || id[-1] == '-' || id[-1] == ':';
	return stands_apart && strspn(id, ID_DIGITS) == CONTAINER_ID_LENGTH ? id : NULL;
}

const char *unit_unless_container(const char *unit)
{
	return unit && container_id_in(path_basename(unit)) ? NULL : unit;
}
