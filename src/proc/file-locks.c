#include "proc/file-locks.h"

#include <fcntl.h>

#include "base/file.h"
#include "base/hash.h"
#include "base/text.h"
#include "proc/descriptor.h"
#include "proc/task.h"

struct lock_line {
	bool waiting;
	pid_t pid;
	uint64_t inode;
};

/* "2: -> FLOCK  ADVISORY  WRITE 4242 fe:01:1835 0 EOF" */
static bool parse_line(const char *start, size_t length, struct lock_line *ret)
{
	char line[256], *rest;
	snprintf(line, sizeof(line), "%.*s", (int)MIN(length, sizeof(line)), start);
	ret->waiting = contains(line, "->");

	const char *previous = strtok_r(line, " ", &rest);
	for (const char *field; (field = strtok_r(NULL, " ", &rest)); previous = field) {
		const char *colon = strrchr(field, ':');
		if (!colon || parse_u64(colon + 1, 10, &ret->inode) < 0)
			continue;
		if (parse_pid(previous, &ret->pid) < 0)
			ret->pid = FILE_LOCK_NO_PID;
		return true;
	}
	return false;
}

pid_t file_locks_parse_holder(const char *text, uint64_t inode, pid_t waiter)
{
	/* Waiters follow the holder that they wait for. */
	pid_t holder = 0, behind_unnamed = 0;
	for (const char *end; *text; text = end + (*end == '\n')) {
		end = strchrnul(text, '\n');
		struct lock_line lock;
		if (!parse_line(text, end - text, &lock) || lock.inode != inode)
			continue;
		if (!lock.waiting)
			holder = lock.pid;
		else if (lock.pid == waiter)
			return holder;
		else if (lock.pid == FILE_LOCK_NO_PID)
			behind_unnamed = behind_unnamed ?: holder;
	}
	return behind_unnamed;
}

uint64_t file_identity(int proc_fd, pid_t tid, int fd)
{
	struct open_file file;
	if (descriptor_stat(proc_fd, tid, fd, &file) < 0)
		return 0;
	return hash_number(hash_number(HASH_START, file.device), file.inode);
}

static bool has_lock_on(pid_t pid, const struct open_file *file)
{
	_cleanup_(closep) int proc_fd = proc_open(pid);
	_cleanup_(vector_done) struct pid_vector fds = {0};
	proc_list_ids(proc_fd, "fd", &fds);
	FOREACH (fd, fds) {
		char name[32], text[1024];
		struct open_file other;
		snprintf(name, sizeof(name), "fdinfo/%d", *fd);
		if (task_read_file(proc_fd, 0, name, text, sizeof(text)) > 0 && contains(text, "OFDLCK") &&
		    descriptor_stat(proc_fd, pid, *fd, &other) == 0 && other.inode == file->inode &&
		    other.device == file->device)
			return true;
	}
	return false;
}

/* The one process with a description lock on the file, or 0. */
static pid_t find_description_holder(const struct open_file *file)
{
	_cleanup_(vector_done) struct pid_vector pids = {0};
	proc_list_ids(AT_FDCWD, "/proc", &pids);
	pid_t holder = 0;
	FOREACH (pid, pids) {
		if (!has_lock_on(*pid, file))
			continue;
		if (holder)
			return 0;
		holder = *pid;
	}
	return holder;
}

pid_t file_lock_holder(int proc_fd, pid_t pid, pid_t tid, int fd)
{
	struct open_file file;
	_cleanup_(freep) char *text = NULL;
	if (descriptor_stat(proc_fd, tid, fd, &file) < 0 ||
	    read_file_at(AT_FDCWD, "/proc/locks", 64 * MIB, &text, NULL) < 0)
		return 0;
	pid_t holder = file_locks_parse_holder(text, file.inode, pid);
	return holder == FILE_LOCK_NO_PID ? find_description_holder(&file) : holder;
}
