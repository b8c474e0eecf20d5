#include "proc/descriptor.h"

#include <fcntl.h>
#include <pthread.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>
#include <time.h>

#include "base/file.h"

#define SERVER_PATIENCE_S 2

/* Static, since a thread that was given up on may yet write to it. */
static struct {
	int fd, result;
	struct stat status;
	bool is_stuck;
} question;

static void *ask(void *unused)
{
	question.result = fstat(question.fd, &question.status) < 0 ? negative_errno() : 0;
	return NULL;
}

/* Before Linux 4.11 the file's server is always asked, so a thread does the waiting. */
static int stat_in_thread(int proc_fd, const char *path, struct open_file *ret)
{
	if (question.is_stuck)
		return -ETIMEDOUT;
	_cleanup_(closep) int fd = openat(proc_fd, path, O_PATH | O_CLOEXEC);
	if (fd < 0)
		return negative_errno();
	question.fd = fd;
	pthread_t thread;
	int r = -pthread_create(&thread, NULL, ask, NULL);
	if (r < 0)
		return r;
	question.is_stuck =
		pthread_timedjoin_np(thread, NULL, &(struct timespec){time(NULL) + SERVER_PATIENCE_S}) != 0;
	if (question.is_stuck)
		return -ETIMEDOUT;
	*ret = (struct open_file){question.status.st_dev, question.status.st_ino, question.status.st_mode};
	return question.result;
}

int descriptor_stat(int proc_fd, pid_t tid, int fd, struct open_file *ret)
{
	char path[64];
	snprintf(path, sizeof(path), "task/%d/fd/%d", tid, fd);
	struct statx file;
	/* Where the kernel lacks the call, glibc stands in for it, and refuses the flag. */
	if (statx(proc_fd, path, AT_STATX_DONT_SYNC, STATX_TYPE | STATX_INO, &file) < 0)
		return errno == EINVAL || errno == ENOSYS || errno == EPERM
		               ? stat_in_thread(proc_fd, path, ret)
		               : negative_errno();
	*ret = (struct open_file){makedev(file.stx_dev_major, file.stx_dev_minor), file.stx_ino,
	                          file.stx_mode};
	return 0;
}
