#include "proc/container.h"

#include <linux/nsfs.h>
#include <sys/ioctl.h>

#include "base/text.h"
#include "proc/cgroup.h"
#include "proc/task.h"

/* A static pod's uid is a hash of 32 digits. */
#define POD_UID_LENGTH_MIN 32

static void add_id(struct container *container, const char *name)
{
	const char *id = container_id_in(name);
	if (!id || container->ids.count == CONTAINER_DEPTH_MAX)
		return;
	struct container_id *next = &container->ids.items[container->ids.count++];
	COPY_TEXT(next->text, id);
}

/* podUID, or kubepods-burstable-podUID.slice, where the dashes in it have become underscores. */
static void take_pod_uid(struct container *container, const char *name)
{
	const char *within = strstr(name, "-pod");
	const char *uid = within ? within + strlen("-pod") : starts_with(name, "pod");
	size_t length = uid ? strspn(uid, "0123456789abcdef-_") : 0;
	if (*container->pod_uid || length < POD_UID_LENGTH_MIN || length >= sizeof(container->pod_uid))
		return;
	for (size_t i = 0; i < length; i++)
		container->pod_uid[i] = uid[i] == '_' ? '-' : uid[i];
}

/* Everything below user@UID.service is that user's to name. */
static void take_maker(struct container *container, const char *name)
{
	const char *uid = starts_with(name, "user@");
	if (uid && !container->maker)
		container->maker = strtoul(uid, NULL, 10);
}

void container_parse_cgroups(const char *text, struct container *container)
{
	_cleanup_(freep) char *copy = xstrdup(text);
	struct cgroup_line line;
	for (char *rest = copy; !container->ids.count && cgroup_next_line(&rest, &line);) {
		for (const char *name; (name = strsep(&line.path, "/"));) {
			/* What lies below a container is its own affair. */
			if (!container->ids.count) {
				take_maker(container, name);
				take_pod_uid(container, name);
			}
			add_id(container, name);
		}
	}
}

/* 90 80 0:45 /containers/overlay-containers/ID/userdata/hostname /etc/hostname rw - tmpfs tmpfs rw */
void container_parse_mount(char *mountinfo_line, struct container *container)
{
	for (int field = 0; field < 3; field++)
		strsep(&mountinfo_line, " ");
	char *source = strsep(&mountinfo_line, " ");
	if (!starts_with_any(mountinfo_line, STRINGS("/run/.containerenv ", "/etc/hostname ")))
		return;
	for (const char *name, *parent = NULL; (name = strsep(&source, "/")); parent = name)
		if (ends_with(parent, "containers"))
			add_id(container, name);
}

/* Rootless Podman and Docker make no cgroup unless systemd lets them. Their own files still show. */
static void read_mounts(int proc_fd, pid_t tid, struct container *container)
{
	_cleanup_(closep) int fd = task_open_file(proc_fd, tid, "mountinfo");
	_cleanup_(fclosep) FILE *mounts = fd < 0 ? NULL : fdopen(fd, "r");
	if (!mounts)
		return;
	TAKE_FD(fd);
	_cleanup_(freep) char *line = NULL;
	for (size_t size = 0; !container->ids.count && getline(&line, &size, mounts) > 0;)
		container_parse_mount(line, container);
}

static uid_t user_namespace_owner(int proc_fd, pid_t tid)
{
	_cleanup_(closep) int fd = task_open_file(proc_fd, tid, "ns/user");
	uid_t owner;
	return fd >= 0 && ioctl(fd, NS_GET_OWNER_UID, &owner) == 0 ? owner : 0;
}

bool container_find(int proc_fd, pid_t tid, const char *cgroups, struct container *ret)
{
	*ret = (struct container){0};
	container_parse_cgroups(cgroups, ret);
	if (!ret->ids.count && (ret->maker = user_namespace_owner(proc_fd, tid)))
		read_mounts(proc_fd, tid, ret);
	return ret->ids.count > 0;
}
