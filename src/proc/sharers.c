#include "proc/sharers.h"

#include <fcntl.h>

#include "base/file.h"
#include "base/text.h"
#include "proc/task.h"

/* The kernel gives the machine's own pid namespace this number. */
#define INITIAL_PID_NAMESPACE "pid:[4026531836]"

/* Only a process's children can have such memory. */
static bool is_anonymous(const struct mapping *mapping)
{
	return streq(mapping->path, "/dev/zero");
}

bool mapping_has_no_unseen_sharer(const struct mapping *mapping)
{
	char own[64];
	return is_anonymous(mapping) || (read_link_at(AT_FDCWD, "/proc/self/ns/pid", own, sizeof(own)) > 0 &&
	                                 streq(own, INITIAL_PID_NAMESPACE));
}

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
	if (is_anonymous(mapping) || task_read_link(proc_fd, tid, "ns/pid", own, sizeof(own)) < 0 ||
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
