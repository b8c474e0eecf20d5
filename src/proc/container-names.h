/* What a container is called, from the files that the kubelet, Docker and Podman keep on the node. No runtime
 * is asked, since it may be what hangs. */
#pragma once

#include "proc/container.h"

/* Fills in the container, and its pod and namespace if it has them. A disk or a home that hangs costs a
 * few seconds and the name, since a child reads the files. */
void container_name(struct container *container, struct arena *arena, struct placement *place);
/* The same from one tree of files. Returns false, and leaves the container out, if that has no name there. */
bool container_name_below(int root_fd, const struct container *container, struct arena *arena,
                          struct placement *place);
