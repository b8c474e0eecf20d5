/* The file system as a target's user may see it. jhang may be root while the target chooses the paths, so
 * every file that a target names is opened here, and only if its own user could read it. */
#pragma once

#include <dirent.h>
#include <sys/stat.h>

#include "proc/task.h"

struct view {
	int root_fd;
	struct task_status user;
};

/* Stays usable after the process has ended, a container's files included. It keeps those mounted, too. */
int view_open(int proc_fd, pid_t tid, struct view *ret);
void view_done(struct view *view);

/* Opens a regular file for reading. Symbolic links and ".." stay below the view's root. Returns -EACCES
 * where the user could not have done the same. */
int view_open_file(const struct view *view, const char *path);
/* Lists a folder that the user can reach, or returns NULL. Its names must not reach the user. */
DIR *view_open_folder(const struct view *view, const char *path);
/* After -EACCES: how much of the path names the folder or file that was refused. It gives away nothing about
 * what lies behind that. */
size_t view_refused_length(const struct view *view, const char *path);
/* With our own rights, to tell a file that is refused from none. The answer must not reach the user. */
int view_stat_file(const struct view *view, const char *path, struct stat *ret);
/* As view_open_file, with the user's rights but our root, for the host's debug files. */
int view_open_host_file(const struct view *view, const char *path);
/* Whether the user has the right to read a file that was opened some other way. */
bool view_may_read(const struct view *view, int fd);
