#include "proc/sharers.h"

#include <fcntl.h>

#include "base/file.h"
#include "base/text.h"
#include "proc/task.h"

static bool maps_same_file(int proc_fd, const struct mapping *wanted)
{
	_cleanup_(maps_done) struct maps maps = {0};
	maps_read(proc_fd, 0, &maps);
	FOREACH (mapping, maps.mappings)
		if (mapping->shared && mapping->device == wanted->device && mapping->inode == wanted->inode)
			return true;
	return false;
}

bool mapping_crosses_namespaces(int proc_fd, pid_t tid, const struct mapping *mapping)
{
	char own[64], other[64];
	_cleanup_(vector_done) struct pid_vector pids = {0};
	/* That is the name of anonymous shared memory, which only a process's children have. */
	if (streq(mapping->path, "/dev/zero") ||
	    task_read_link(proc_fd, tid, "ns/pid", own, sizeof(own)) < 0 ||
	    proc_list_ids(AT_FDCWD, "/proc", &pids) < 0)
		return false;
	FOREACH (pid, pids) {
		_cleanup_(closep) int fd = proc_open(*pid);
		if (fd >= 0 && task_read_link(fd, 0, "ns/pid", other, sizeof(other)) > 0 &&
		    !streq(own, other) && maps_same_file(fd, mapping))
			return true;
	}
	return false;
}
