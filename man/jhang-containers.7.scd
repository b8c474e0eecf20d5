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
runtime, for storage in another place or that does not answer in 3 seconds, for a
rootless user's list above 1 MiB, and in *kubectl debug*. The daemon looks again
during a JVM's first two minutes, and then at least every 10 minutes.

Of nested containers, the outermost that has a name counts. A user who runs
rootless containers chooses their names, but cannot give them a pod or a namespace.

The systemd scope that a runtime makes for a container is still the JVM's *unit* in
JSON, in the journal and for *Unit=*. Text and metrics leave it out.

# THE IMAGE

*packaging/image/build* in the source makes an OCI archive for x86-64 or AArch64.
It holds the portable binary of *jhang-platforms*(7) as its entry point, and no
shell. For a hook that needs one, copy _/usr/bin/jhang_ into an image of your own.

Under Docker or Podman, this lists the host's JVMs:

```
docker run --rm --pid=host --network=none --read-only \
    --security-opt=apparmor=unconfined --cap-drop=ALL \
    --cap-add=SYS_PTRACE --cap-add=DAC_READ_SEARCH IMAGE ps
```

# KUBERNETES

The Helm chart in _packaging/chart_ runs *jhang watch* on each node. Its
_values.yaml_ explains each setting, and *config* holds the text of *jhang.conf*(5).

Each report is one line of JSON in the pod's log, which *jhang explain -* turns
into text. The other lines are the daemon's messages. If the node has a journal,
that gets a copy. The state is below _/run/jhang-pods_ on the node, so a new pod
reports no hang again. A node_exporter in the same pod can serve
*jhang-metrics*(5).

The pod is not privileged, has a network of its own, and mounts no token for the
API server and no socket of the runtime. Pod Security admits it only at the
level "privileged", for these rights:

*hostPID*
	To see the node's processes, and through process 1 the names of its pods.

Root, with *SYS_PTRACE*, *DAC_READ_SEARCH* and *CHECKPOINT_RESTORE*
	As under *PRIVILEGES* in *jhang.service*(8). With them the pod can take
	over any process on the node, and reach the node's files and sockets through
	_/proc/1/root_. So treat the right to run commands in it as root on the node.

*KILL*
	Only with *allowActions*, for *Action=*.

No AppArmor profile, and the SELinux type spc_t
	The runtime's defaults hide the processes of the node and of some other pods.

Two host paths
	The state, and unless *journal* is false, the journal's sockets.

The runtime's seccomp filter stays on. It refuses *perf_event_open*(2), so a running
thread is stopped instead, as under *RUNNING THREADS* in *jhang*(1), and an endless
loop that blocks nobody goes unnoticed. _values.yaml_ says how to allow it.

## One pod, without the chart

```
kubectl debug -n prod shop-0 --target=app --container=dump \
    --image=IMAGE --profile=general \
    --custom=packaging/image/debug-profile.json -- jhang --all-jvms
kubectl logs -n prod shop-0 -c dump -f
```

*--target* names the JVM's container. The profile gives root and the three
capabilities, so the pod's namespace must allow those. A second dump needs another
*--container*.

# LIMITS

*jhang-platforms*(7) lists the runtimes that are tested.

The pod does not read the kernel's log, so it reports a kill for memory only as
probable.

A JVM that is the first process of its container needs a place for its crash log,
such as a writable _/tmp_, or its crash raises no alert; see
*CRASHES* in *jhang.service*(8).

A JVM in a virtual machine, as under Kata Containers, or under gVisor is not seen
from the node.

# SEE ALSO

*jhang*(1), *jhang.service*(8), *jhang.conf*(5), *jhang-metrics*(5)
