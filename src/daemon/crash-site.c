#include "daemon/crash-site.h"

#include <ctype.h>
#include <sys/stat.h>

#include "base/file.h"
#include "base/text.h"
#include "base/timespan.h"
#include "daemon/verdict.h"

#define OPTIONS_SIZE_MAX (8 * MIB)

#define FOREACH_ARGUMENT(argument, text, size) \
	for (const char *argument = (text); argument < (text) + (size); argument += strlen(argument) + 1)

void error_files_parse(struct error_files *files, const char *arguments, size_t size)
{
	FOREACH_ARGUMENT(argument, arguments, size)
	{
		const char *pattern = starts_with(argument, "-XX:ErrorFile=");
		if (!pattern || streq(pattern, files->patterns[0]))
			continue;
		memmove(files->patterns + 1, files->patterns,
		        sizeof(files->patterns) - sizeof(files->patterns[0]));
		COPY_TEXT(files->patterns[0], pattern);
	}
}

/* In place, to NUL-separated arguments, as the JVM does it: at white space outside quotes. Returns the size.
 */
static size_t split_options(char *text)
{
	char *out = text, quote = 0;
	for (const char *in = text; *in; in++) {
		if (quote ? *in == quote : *in == '"' || *in == '\'')
			quote = quote ? 0 : *in;
		else
			*out++ = !quote && isspace((unsigned char)*in) ? '\0' : *in;
	}
	*out = '\0';
	return out - text;
}

static char *absolute_path(const struct crash_site *site, const char *path)
{
	return *path == '/' ? xstrdup(path)
	                    : xasprintf("%s/%s", streq(site->cwd, "/") ? "" : site->cwd, path);
}

static void read_arguments(struct crash_site *site, const char *arguments, size_t size)
{
	FOREACH_ARGUMENT(argument, arguments, size)
	{
		const char *name = starts_with(argument, "@") ?: starts_with(argument, "-XX:VMOptionsFile=");
		if (!name)
			continue;
		_cleanup_(freep) char *path = absolute_path(site, name), *text = NULL;
		_cleanup_(closep) int fd = view_open_file(&site->view, path);
		if (fd >= 0 && read_all(fd, OPTIONS_SIZE_MAX, &text, NULL) >= 0)
			error_files_parse(&site->error_files, text, split_options(text));
	}
	error_files_parse(&site->error_files, arguments, size);
}

static size_t read_strings(int proc_fd, pid_t tid, const char *name, char **ret)
{
	_cleanup_(closep) int fd = task_open_file(proc_fd, tid, name);
	size_t size = 0;
	return fd < 0 || read_all(fd, OPTIONS_SIZE_MAX, ret, &size) < 0 ? 0 : size;
}

void error_files_read(int proc_fd, pid_t tid, struct error_files *files)
{
	_cleanup_(crash_site_close) struct crash_site site = CRASH_SITE_EMPTY;
	crash_site_update(&site, proc_fd, tid, &site.view.user, INT_MAX);

	_cleanup_(freep) char *command = NULL, *environment = NULL;
	size_t size = read_strings(proc_fd, tid, "cmdline", &command);
	if (size)
		read_arguments(&site, command, size);
	size = read_strings(proc_fd, tid, "environ", &environment);
	FOREACH_ARGUMENT(variable, environment ?: "", size)
	{
		if (!starts_with_any(variable,
		                     STRINGS("JAVA_TOOL_OPTIONS=", "JDK_JAVA_OPTIONS=", "_JAVA_OPTIONS=")))
			continue;
		_cleanup_(freep) char *options = xstrdup(strchr(variable, '=') + 1);
		read_arguments(&site, options, split_options(options));
	}
	*files = site.error_files;
}

static void open_view(struct crash_site *site, int proc_fd, pid_t tid, int fd_ceiling)
{
	struct crash_site fresh = CRASH_SITE_EMPTY;
	fresh.namespace_fd = task_open_file(proc_fd, tid, "ns/mnt");
	if (view_open(proc_fd, tid, &fresh.view) < 0 || fresh.view.root_fd >= fd_ceiling) {
		crash_site_close(&fresh);
		return;
	}
	crash_site_close(site);
	site->view = fresh.view;
	site->namespace_fd = fresh.namespace_fd;
}

void crash_site_update(struct crash_site *site, int proc_fd, pid_t tid, const struct task_status *user,
                       int fd_ceiling)
{
	if (site->view.root_fd < 0 || site->view.user.fs_uid != user->fs_uid)
		open_view(site, proc_fd, tid, fd_ceiling);
	else
		site->view.user = *user;

	/* Under chroot, the links give both paths from our root. */
	char root[PATH_MAX], cwd[PATH_MAX];
	if (task_read_link(proc_fd, tid, "root", root, sizeof(root)) > 0 &&
	    task_read_link(proc_fd, tid, "cwd", cwd, sizeof(cwd)) > 0)
		COPY_TEXT(site->cwd, streq(root, "/") ? cwd : starts_with(cwd, root));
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
	for (; *pattern && length < sizeof(path) - 16; pattern++) {
		bool is_pid = starts_with(pattern, "%p");
		pattern += is_pid || starts_with(pattern, "%%");
		if (is_pid)
			length += snprintf(path + length, 16, "%d", subject->namespace_pid);
		else
			path[length++] = *pattern;
	}
	path[length] = '\0';
	return length ? absolute_path(site, path) : NULL;
}

int crash_site_open(const struct crash_site *site, const char *path)
{
	_cleanup_(closep) int fd = view_open_file(&site->view, path);
	struct stat status;
	if (fd < 0 || fstat(fd, &status) < 0)
		return fd < 0 ? fd : negative_errno();
	if (status.st_uid != site->view.user.fs_uid)
		return -EACCES;
	/* In a container every run has the same pid, and so finds the log of the run before. */
	uint64_t written_at = status.st_mtim.tv_sec * SEC + status.st_mtim.tv_nsec / 1000;
	return written_at < site->started_at ? -ESTALE : TAKE_FD(fd);
}
