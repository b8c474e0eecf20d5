#pragma once

#include <sys/types.h>

#include "base/macros.h"

struct open_file {
	dev_t device;
	uint64_t inode;
	mode_t mode;
};

/* The file that a thread has open under that number. It may be on a server that no longer answers. */
int descriptor_stat(int proc_fd, pid_t tid, int fd, struct open_file *ret);
