#include "daemon/watch/crash-site.h"

#include <sys/stat.h>

#include "base/alloc.h"
#include "base/text.h"
#include "base/timespan.h"

/* Room for a pid as text. */
#define PID_SIZE 16

char *crash_site_absolute_path(const struct crash_site *site, const char *path)
{
	if (*path == '/')
		return xstrdup(path);
	return xasprintf("%s/%s", streq(site->cwd, "/") ? "" : site->cwd, path);
}

static int open_view(struct crash_site *site, int proc_fd, pid_t tid, int fd_ceiling)
{
	struct crash_site fresh = CRASH_SITE_EMPTY;
	fresh.namespace_fd = task_open_file(proc_fd, tid, "ns/mnt");
	int r = view_open(proc_fd, tid, &fresh.view);
	if (r < 0 || fresh.view.root_fd >= fd_ceiling) {
		crash_site_close(&fresh);
		return r < 0 ? r : -EMFILE;
	}
	crash_site_close(site);
	site->view = fresh.view;
	site->namespace_fd = fresh.namespace_fd;
	return 0;
}

int crash_site_update(struct crash_site *site, int proc_fd, pid_t tid, const struct task_status *user,
                      int fd_ceiling)
{
	int r = 0;
	if (site->view.root_fd < 0 || site->view.user.fs_uid != user->fs_uid)
		r = open_view(site, proc_fd, tid, fd_ceiling);
	else
		site->view.user = *user;

	/* Under chroot, the links give both paths from our root. */
	char root[PATH_MAX], cwd[PATH_MAX];
	if (task_read_link(proc_fd, tid, "root", root, sizeof(root)) > 0 &&
	    task_read_link(proc_fd, tid, "cwd", cwd, sizeof(cwd)) > 0)
		COPY_TEXT(site->cwd, streq(root, "/") ? cwd : starts_with(cwd, root));
	return r;
}

void crash_site_close(struct crash_site *site)
{
	view_done(&site->view);
	closep(&site->namespace_fd);
	site->namespace_fd = -1;
}

char *crash_site_path(const struct crash_site *site, const struct subject *subject, size_t place)
{
	static const char *const fallbacks[] = {"hs_err_pid%p.log", "/tmp/hs_err_pid%p.log"};
	const size_t given = ELEMENTS(site->error_files.patterns);
	_Static_assert(ELEMENTS(site->error_files.patterns) + ELEMENTS(fallbacks) == CRASH_LOG_PLACES,
	               "a path a place");
	const char *pattern = place < given ? site->error_files.patterns[place] : fallbacks[place - given];

	char path[PATH_MAX];
	size_t length = 0;
	for (; *pattern && length < sizeof(path) - PID_SIZE; pattern++) {
		bool is_pid = starts_with(pattern, "%p");
		if (is_pid || starts_with(pattern, "%%"))
			pattern++;
		if (is_pid)
			length += snprintf(path + length, PID_SIZE, "%d", subject->namespace_pid);
		else
			path[length++] = *pattern;
	}
	path[length] = '\0';
	return length ? crash_site_absolute_path(site, path) : NULL;
}

struct earlier_logs crash_site_find_earlier(const struct crash_site *site, const struct subject *subject)
{
	struct earlier_logs found = {.known = true};
	for (size_t place = 0; place < CRASH_LOG_PLACES; place++) {
		_cleanup_(freep) char *path = crash_site_path(site, subject, place);
		struct stat status;
		if (!path || view_stat_file(&site->view, path, &status) < 0)
			continue;
		uint64_t written_at = timespec_us(status.st_mtim);
		if (written_at < site->lifetime.started_at || written_at > realtime_us())
			found.stamps[place] = written_at;
	}
	return found;
}

/* In a container every run has the same pid, and so finds the log of the run before. */
static bool is_fresh_file(const struct crash_site *site, const struct stat *status)
{
	uint64_t written_at = timespec_us(status->st_mtim);
	for (size_t place = 0; place < CRASH_LOG_PLACES; place++)
		if (site->earlier.stamps[place] == written_at)
			return false;
	return S_ISREG(status->st_mode) && lifetime_includes(&site->lifetime, written_at);
}

int crash_site_open(const struct crash_site *site, const char *path, struct error *error)
{
	_cleanup_(closep) int fd = view_open_file(&site->view, path);
	struct stat status;
	int r = fd >= 0 ? fstat(fd, &status) : view_stat_file(&site->view, path, &status);
	if (r < 0 || !is_fresh_file(site, &status))
		return -ENOENT;
	if (fd < 0)
		return error_set(error, fd, "%s was not read: %s", path,
		                 fd == -EACCES ? "the JVM's user may not read it" : strerror(-fd));
	if (!site->earlier.known && timespec_us(status.st_mtim) > realtime_us())
		return error_set(
			error, -ESTALE,
			"%s was not read: it is dated ahead of the clock, and may be an earlier run's", path);
	if (status.st_uid != site->view.user.fs_uid)
		return error_set(error, -EACCES, "%s was not read: it belongs to user %u, not to the JVM's",
		                 path, status.st_uid);
	return TAKE_FD(fd);
}
