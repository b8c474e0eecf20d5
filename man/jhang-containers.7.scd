jhang-containers(7)

# NAME

jhang-containers - JVMs in containers and pods, and jhang on Kubernetes

# DESCRIPTION

jhang reads a JVM in a container from the host, or from a container that shares
the JVM's pid namespace. It needs nothing inside the JVM's image.

# NAMES

A report names the host, the container, and on Kubernetes the pod and its
namespace. *jhang ps* and *jhang list* show them as _namespace_/_pod_/_container_.
The host's name is the kernel's, or *$JHANG_HOST*.

The container's id comes from its cgroup, of either version and with the systemd
or the cgroupfs driver. A rootless container that has no cgroup gives it by its
mounts. The name comes from files on the node. No runtime and no API server is asked.

*Kubernetes*, with containerd, CRI-O or Docker
	The names of the links in _/var/log/containers_. Until the link is there, or
	if the kubelet had to shorten it, _/var/log/pods_ gives the pod and namespace.

*Docker*
	_containers/ID/config.v2.json_ below the *data-root* of _/etc/docker/daemon.json_,
	or _/var/lib/docker_. When rootless: _~/.config/docker/daemon.json_ and
	_~/.local/share/docker_.

*Podman*
	The lists of containers in _/var/lib/containers/storage_, or when rootless in
	_~/.local/share/containers/storage_.

Each is looked for in jhang's own root, and then in that of process 1. Most are
readable by root alone.

Without a name, the first 12 digits of the id stand for it. That is so for any other
runtime, for storage in another place, and in *kubectl debug*. The daemon looks
again during a JVM's first two minutes, and then every 120 intervals.

Of nested containers, the outermost that has a name counts. A user who runs
rootless containers chooses their names, but cannot give them a pod or a namespace.

The systemd scope that a runtime makes for a container is still the JVM's *unit* in
JSON, in the journal and for *Unit=*. Text and metrics leave it out.

# SEE ALSO

*jhang*(1), *jhang.service*(8), *jhang.conf*(5), *jhang-metrics*(5)
