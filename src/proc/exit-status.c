#include "proc/exit-status.h"

#include <sys/ioctl.h>

#include "proc/task.h"

/* The first version of the kernel's struct pidfd_info, which few systems have in their headers yet. */
struct exit_info {
	uint64_t mask, cgroup;
	uint32_t ids[11];
	int32_t status;
};
#define GET_INFO _IOWR(0xff, 11, struct exit_info)
#define INFO_EXIT 0x8

int proc_exit_status(int proc_fd)
{
	struct task_stat stat;
	return task_read_stat(proc_fd, 0, &stat) < 0 ? -ENODATA : stat.exit_status;
}

int pidfd_exit_status(int pidfd)
{
	struct exit_info info = {INFO_EXIT};
	return ioctl(pidfd, GET_INFO, &info) == 0 && (info.mask & INFO_EXIT) ? info.status : -ENODATA;
}
