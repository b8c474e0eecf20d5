#include "proc/view.h"

#include <fcntl.h>
#include <limits.h>
#include <linux/magic.h>
#include <sys/stat.h>
#include <sys/vfs.h>

#include "base/file.h"
#include "base/text.h"
#include "proc/rights.h"

#define SYMLINKS_MAX 40
#define DEPTH_MAX 128

int view_open(int proc_fd, pid_t tid, struct view *ret)
{
	ret->root_fd = -1;
	int r = task_read_status(proc_fd, tid, &ret->user);
	if (r < 0)
		return r;
	/* Any other way to open it would wait for a file system that hangs. */
	char path[32];
	snprintf(path, sizeof(path), "task/%d/root", tid);
	ret->root_fd = openat(proc_fd, path, O_PATH | O_CLOEXEC);
	return ret->root_fd < 0 ? negative_errno() : 0;
}

void view_done(struct view *view)
{
	closep(&view->root_fd);
	view->root_fd = -1;
}

bool view_may_read(const struct view *view, int fd)
{
	return user_has_right(&view->user, fd, R_OK);
}

/* Files there are made for whoever reads them, and their links lead out of any root. */
static bool is_kernel_file_system(int fd)
{
	struct statfs status;
	return fstatfs(fd, &status) < 0 || status.f_type == PROC_SUPER_MAGIC || status.f_type == SYSFS_MAGIC;
}

/* The directories from the root down to where a lookup stands. */
struct walk {
	int fds[DEPTH_MAX];
	size_t depth;
	unsigned symlinks;
};

static void walk_up_to(struct walk *walk, size_t depth)
{
	while (walk->depth > depth)
		close(walk->fds[walk->depth--]);
}

static void walk_done(struct walk *walk)
{
	walk_up_to(walk, 0);
}

/* With a NULL user, only our own rights count. */
static int walk_path(struct walk *walk, const struct task_status *user, char *path);

static int walk_into(struct walk *walk, const struct task_status *user, const char *name)
{
	int dir_fd = walk->fds[walk->depth];
	if (user && !user_has_right(user, dir_fd, X_OK))
		return -EACCES;
	if (streq(name, "."))
		return 0;
	if (streq(name, "..")) {
		walk_up_to(walk, walk->depth ? walk->depth - 1 : 0);
		return 0;
	}

	_cleanup_(closep) int fd = openat(dir_fd, name, O_PATH | O_NOFOLLOW | O_CLOEXEC);
	if (fd < 0)
		return negative_errno();
	if (is_kernel_file_system(fd))
		return -EACCES;
	char target[PATH_MAX];
	if (read_link_at(fd, "", target, sizeof(target)) > 0)
		return ++walk->symlinks > SYMLINKS_MAX ? -ELOOP : walk_path(walk, user, target);
	if (walk->depth + 1 >= DEPTH_MAX)
		return -ENAMETOOLONG;
	walk->fds[++walk->depth] = TAKE_FD(fd);
	return 0;
}

static int walk_path(struct walk *walk, const struct task_status *user, char *path)
{
	if (*path == '/')
		walk_up_to(walk, 0);
	int r = 0;
	for (const char *name; r >= 0 && (name = strsep(&path, "/"));)
		if (*name)
			r = walk_into(walk, user, name);
	return r;
}

static int open_below(int root_fd, const struct task_status *user, const char *path)
{
	_cleanup_(walk_done) struct walk walk = {.fds = {root_fd}};
	_cleanup_(freep) char *copy = xstrdup(path);
	int r = walk_path(&walk, user, copy);
	if (r < 0)
		return r;
	int fd = walk.fds[walk.depth];
	return user_has_right(user, fd, R_OK) ? reopen_regular(fd) : -EACCES;
}

int view_open_file(const struct view *view, const char *path)
{
	return view->root_fd < 0 ? -ENOENT : open_below(view->root_fd, &view->user, path);
}

DIR *view_open_folder(const struct view *view, const char *path)
{
	_cleanup_(walk_done) struct walk walk = {.fds = {view->root_fd}};
	_cleanup_(freep) char *copy = xstrdup(path);
	if (walk_path(&walk, &view->user, copy) < 0)
		return NULL;
	_cleanup_(closep) int fd = openat(walk.fds[walk.depth], ".", O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	DIR *listing = fd < 0 ? NULL : fdopendir(fd);
	if (listing)
		TAKE_FD(fd);
	return listing;
}

int view_open_host_file(const struct view *view, const char *path)
{
	_cleanup_(closep) int root_fd = open("/", O_PATH | O_CLOEXEC);
	return root_fd < 0 ? negative_errno() : open_below(root_fd, &view->user, path);
}

int view_stat_file(const struct view *view, const char *path, struct stat *ret)
{
	_cleanup_(walk_done) struct walk walk = {.fds = {view->root_fd}};
	_cleanup_(freep) char *copy = xstrdup(path);
	int r = walk_path(&walk, NULL, copy);
	if (r < 0)
		return r;
	return fstat(walk.fds[walk.depth], ret) < 0 ? negative_errno() : 0;
}

size_t view_refused_length(const struct view *view, const char *path)
{
	_cleanup_(walk_done) struct walk walk = {.fds = {view->root_fd}};
	_cleanup_(freep) char *copy = xstrdup(path);
	char *rest = copy;
	for (const char *name; (name = strsep(&rest, "/")) && rest;)
		if (*name && (walk_into(&walk, &view->user, name) < 0 ||
		              !user_has_right(&view->user, walk.fds[walk.depth], X_OK)))
			return rest - copy;
	return strlen(path);
}
