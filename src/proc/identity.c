#include "proc/identity.h"

#include <limits.h>
#include <sys/utsname.h>

#include "base/file.h"
#include "base/text.h"
#include "base/utf8.h"
#include "proc/cgroup.h"
#include "proc/container-names.h"

/* The kernel allows a quarter of the stack limit for arguments, and 6 MiB at most. */
#define CMDLINE_SIZE_MAX (8 * MIB)

static void drop_suffix(char *text, const char *suffix)
{
	if (ends_with(text, suffix))
		text[strlen(text) - strlen(suffix)] = '\0';
}

/* Debuggers and jhang map libjvm.so too, but only to read it. */
static bool maps_jvm_code(char *line)
{
	drop_suffix(line, "\n");
	drop_suffix(line, " (deleted)");
	const char *rights = strchr(line, ' ');
	return ends_with(line, "/libjvm.so") && rights && rights[3] == 'x';
}

bool proc_is_exiting(int proc_fd, pid_t tid)
{
	char path[PATH_MAX];
	return task_read_link(proc_fd, tid, "exe", path, sizeof(path)) == -ESRCH;
}

int proc_is_jvm(int proc_fd, pid_t tid)
{
	_cleanup_(closep) int fd = task_open_file(proc_fd, tid, "maps");
	if (fd < 0)
		return fd;
	_cleanup_(fclosep) FILE *maps = fdopen(fd, "r");
	if (!maps)
		return negative_errno();
	TAKE_FD(fd);

	/* Line by line, since the daemon must stay small beside a process with a million mappings. */
	char line[PATH_MAX + 256];
	bool found = false;
	while (!found && fgets(line, sizeof(line), maps))
		found = maps_jvm_code(line);
	/* The list just ends when the process exits, which says nothing of what it was. */
	return !found && proc_is_exiting(proc_fd, tid) ? -ESRCH : found;
}

static bool is_unit(const char *name)
{
	return ends_with(name, ".service") || ends_with(name, ".scope");
}

/* The outermost unit: whatever lies below it was made by that unit, as a container's own systemd does. A
 * user's service manager is the exception, since it is the units below it that people know by name. Any user
 * can choose those names, so the manager's stays in front. */
static const char *unit_in_path(char *path, struct arena *arena)
{
	const char *manager = NULL;
	for (const char *name; (name = strsep(&path, "/"));) {
		/* systemd escapes names that could clash with the kernel's files. */
		name += *name == '_';
		if (!is_unit(name))
			continue;
		if (manager)
			return arena_printf(arena, "%s/%s", manager, name);
		if (!starts_with(name, "user@"))
			return name;
		manager = name;
	}
	return manager;
}

/* 0::/system.slice/shop.service, or with cgroup v1, 1:name=systemd:/system.slice/shop.service */
const char *cgroup_parse_unit(const char *text, struct arena *arena)
{
	_cleanup_(freep) char *copy = xstrdup(text);
	const char *unified = NULL, *legacy = NULL;
	struct cgroup_line line;
	for (char *rest = copy; cgroup_next_line(&rest, &line);) {
		if (streq(line.controllers, ""))
			unified = unit_in_path(line.path, arena);
		else if (streq(line.controllers, "name=systemd"))
			legacy = unit_in_path(line.path, arena);
	}
	return utf8_repair_string(arena, unified ?: legacy);
}

static bool takes_separate_value(const char *option)
{
	return equals_any(option, STRINGS("-cp", "-classpath", "--class-path", "-p", "--module-path",
	                                  "--upgrade-module-path", "--add-modules", "--limit-modules",
	                                  "--add-exports", "--add-opens", "--add-reads", "--patch-module",
	                                  "--enable-native-access", "--source", "-d", "--describe-module"));
}

static bool stands_alone(const char *option)
{
	return !starts_with(option, "--") || contains(option, "=") ||
	       equals_any(option, STRINGS("--module", "--enable-preview", "--show-version",
	                                  "--show-module-resolution", "--disable-@files"));
}

const char *cmdline_parse_main_class(const char *text, size_t size, struct arena *arena)
{
	bool skip = true, is_file = false;
	for (const char *end, *limit = text + size; (end = memchr(text, '\0', limit - text));
	     text = end + 1) {
		/* An argument file may name the main class, which would make all that follows the program's.
		 */
		if (*text == '@')
			return NULL;
		if (TAKE(skip, false))
			continue;
		const char *module = starts_with(text, "--module=");
		if (module || *text != '-') {
			const char *name = is_file || ends_with(text, ".java") ? path_basename(text) : text;
			return *name ? utf8_repair_string(arena, module ?: name) : NULL;
		}
		is_file |= streq(text, "-jar") || streq(text, "--source");
		skip = takes_separate_value(text);
		/* What follows an option from a newer JDK may be its value. */
		if (!skip && !stands_alone(text))
			return NULL;
	}
	return NULL;
}

static const char *read_main_class(int proc_fd, pid_t tid, struct arena *arena)
{
	_cleanup_(closep) int fd = task_open_file(proc_fd, tid, "cmdline");
	_cleanup_(freep) char *text = NULL;
	size_t size;
	if (fd < 0 || read_all(fd, CMDLINE_SIZE_MAX, &text, &size) < 0)
		return NULL;
	return cmdline_parse_main_class(text, size, arena);
}

/* In a pod the kernel gives the pod's name, so the node's comes from outside. */
static const char *host_name(struct arena *arena)
{
	const char *given = getenv("JHANG_HOST");
	struct utsname system;
	uname(&system);
	return utf8_repair_string(arena, given && *given ? given : system.nodename);
}

struct placement proc_find_place(int proc_fd, pid_t pid, struct arena *arena)
{
	struct placement place = {host_name(arena)};
	pid_t tid = proc_live_thread(proc_fd, pid);
	char text[CGROUP_TEXT_SIZE];
	struct container container;
	if (tid >= 0 && task_read_file(proc_fd, tid, "cgroup", text, sizeof(text)) > 0 &&
	    container_find(proc_fd, tid, text, &container))
		container_name(&container, arena, &place);
	return place;
}

int proc_identify(int proc_fd, pid_t pid, struct arena *arena, struct process_info *ret)
{
	pid_t tid = proc_live_thread(proc_fd, pid);
	struct task_status status;
	int r = tid < 0 ? tid : task_read_status(proc_fd, tid, &status);
	if (r < 0)
		return r;
	ret->pid = pid;
	ret->uid = status.uid;

	char text[2 * PATH_MAX];
	if (task_read_file(proc_fd, tid, "cgroup", text, sizeof(text)) > 0)
		ret->unit = cgroup_parse_unit(text, arena);
	if (task_read_link(proc_fd, tid, "exe", text, sizeof(text)) > 0) {
		drop_suffix(text, " (deleted)");
		ret->exe = utf8_repair_string(arena, text);
		/* Any other launcher, such as jshell or jsvc, takes arguments of its own. */
		if (streq(path_basename(text), "java"))
			ret->main_class = read_main_class(proc_fd, tid, arena);
	}
	return 0;
}
