/* Where a JVM would leave its crash log. It has to be noted while the JVM lives. */
#pragma once

#include <limits.h>

#include "base/log.h"
#include "daemon/common/subject.h"
#include "daemon/watch/lifetime.h"
#include "proc/view.h"

/* Every -XX:ErrorFile that was given. Which one prevails is plain from which file turns up. */
struct error_files {
	char patterns[4][1024];
	char refused[1024]; /* a file of options that may name another, but was not read */
};

#define CRASH_LOG_PLACES 6

/* The time stamps of the files that lay in each place when the JVM was found, dated before its start or ahead
 * of the clock. They are an earlier run's, though a step of the clock may bring them within this one's life.
 */
struct earlier_logs {
	bool known;
	uint64_t stamps[CRASH_LOG_PLACES];
};

struct crash_site {
	struct view view;
	int namespace_fd; /* without it, a container's mounts come apart when its last process ends */
	char cwd[PATH_MAX];
	struct error_files error_files;
	uint64_t stack_start; /* random, so it tells its log from a replica's with the same pid */
	struct earlier_logs earlier;
	struct lifetime lifetime;
	uint64_t found_at; /* CLOCK_MONOTONIC */
};
#define CRASH_SITE_EMPTY ((struct crash_site){.view.root_fd = -1, .namespace_fd = -1})

/* Follows a change of user or directory, and keeps what it has if the process is on its way out. Fails if the
 * root cannot be opened. */
int crash_site_update(struct crash_site *site, int proc_fd, pid_t tid, const struct task_status *user,
                      int fd_ceiling);
void crash_site_close(struct crash_site *site);

/* A path as the JVM would take it. The caller frees the result. */
char *crash_site_absolute_path(const struct crash_site *site, const char *path);
/* The path for each place, or NULL. */
char *crash_site_path(const struct crash_site *site, const struct subject *subject, size_t place);
/* It can block: call it in a child. */
struct earlier_logs crash_site_find_earlier(const struct crash_site *site, const struct subject *subject);
/* Opens it if it is the user's own. Returns -ENOENT unless a file was written there while the process lived,
 * and describes any other error. */
int crash_site_open(const struct crash_site *site, const char *path, struct error *error);
