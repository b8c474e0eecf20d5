/* Where a JVM would leave its crash log. It has to be noted while the JVM lives. */
#pragma once

#include <limits.h>

#include "daemon/subject.h"
#include "proc/view.h"

/* Every -XX:ErrorFile that was given. Which one prevails is plain from which file turns up. */
struct error_files {
	char patterns[4][1024];
};

/* Adds those among NUL-separated arguments. */
void error_files_parse(struct error_files *files, const char *arguments, size_t size);
/* From the command line, the environment and the option files they name. It can block: call it in a child. */
void error_files_read(int proc_fd, pid_t tid, struct error_files *files);

struct crash_site {
	struct view view;
	int namespace_fd; /* without it, a container's mounts come apart when its last process ends */
	char cwd[PATH_MAX];
	struct error_files error_files;
	uint64_t started_at; /* since the epoch */
};
#define CRASH_SITE_EMPTY ((struct crash_site){.view.root_fd = -1, .namespace_fd = -1})

/* Follows a change of user or directory, and keeps what it has if the process is on its way out. */
void crash_site_update(struct crash_site *site, int proc_fd, pid_t tid, const struct task_status *user,
                       int fd_ceiling);
void crash_site_close(struct crash_site *site);

#define CRASH_LOG_PLACES 6
/* The path for each place, or NULL. */
char *crash_site_path(const struct crash_site *site, const struct subject *subject, size_t place);
/* Opens it if it is the user's own, and newer than the process. */
int crash_site_open(const struct crash_site *site, const char *path);
