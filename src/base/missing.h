/* What the headers of glibc 2.28 and Linux 4.18 lack. Whether the running kernel has a call is another
 * matter. */
#pragma once

#include <dirent.h>
#include <linux/futex.h>
#include <stdint.h>
#include <sys/syscall.h>
#include <unistd.h>

/* From 424 on, a call has the same number on every CPU. */
#ifndef SYS_pidfd_send_signal
#define SYS_pidfd_send_signal 424
#endif
#ifndef SYS_io_uring_enter
#define SYS_io_uring_enter 426
#endif
#ifndef SYS_pidfd_open
#define SYS_pidfd_open 434
#endif
#ifndef SYS_openat2
#define SYS_openat2 437
#endif
#ifndef SYS_pidfd_getfd
#define SYS_pidfd_getfd 438
#endif
#ifndef SYS_faccessat2
#define SYS_faccessat2 439
#endif
#ifndef SYS_epoll_pwait2
#define SYS_epoll_pwait2 441
#endif

#ifndef FUTEX_LOCK_PI2
#define FUTEX_LOCK_PI2 13
#endif

#if __has_include(<linux/openat2.h>)
#include <linux/openat2.h>
#else
struct open_how {
	uint64_t flags, mode, resolve;
};
#define RESOLVE_IN_ROOT 0x10
#endif

#if !__GLIBC_PREREQ(2, 30)
#define gettid() ((pid_t)syscall(SYS_gettid))
#define getdents64(fd, buffer, size) syscall(SYS_getdents64, fd, buffer, size)
#endif

#if !__GLIBC_PREREQ(2, 32)
extern const char *const sys_sigabbrev[]; /* exported, but declared in no header */
#define sigabbrev_np(number) (sys_sigabbrev[number])
#endif

#if !__GLIBC_PREREQ(2, 34)
#include <stdlib.h>

static inline void closefrom(int lowest)
{
	/* If the table is full, this makes room for the folder. */
	close(lowest);
	DIR *folder = opendir("/proc/self/fd");
	if (!folder)
		abort();
	for (const struct dirent *entry; (entry = readdir(folder));) {
		int fd = (int)strtol(entry->d_name, NULL, 10);
		if (fd >= lowest && fd != dirfd(folder))
			close(fd);
	}
	closedir(folder);
}
#endif

#ifndef MADV_POPULATE_WRITE
#define MADV_POPULATE_WRITE 23
#endif
