#include "cli/jvms.h"

#include <fcntl.h>

#include "base/log.h"
#include "base/text.h"
#include "proc/identity.h"

bool unit_matches(const char *pattern, const char *unit)
{
	_cleanup_(freep) char *service = xasprintf("%s.service", pattern);
	/* A user's unit may be named without its manager. */
	const char *name = contains(pattern, "/") ? unit : path_basename(unit);
	return glob_matches(pattern, name) || glob_matches(service, name);
}

static bool is_chosen(const struct jvm_choice *choice, const struct process_info *process)
{
	switch (choice->by) {
	case CHOOSE_UNIT:
		return unit_matches(choice->pattern, process->unit);
	case CHOOSE_CONTAINER:
		return placement_is_container(&process->place, choice->pattern);
	case CHOOSE_POD:
		return placement_is_pod(&process->place, choice->pattern);
	default:
		return true;
	}
}

static void consider(struct jvm_list *list, pid_t pid, const struct jvm_choice *choice)
{
	_cleanup_(closep) int proc_fd = proc_open(pid);
	struct task_stat stat;
	/* No JVM has a single thread, and this spares reading most processes' maps. */
	if (proc_fd < 0 || task_read_stat(proc_fd, pid, &stat) < 0 || stat.threads < 2)
		return;
	pid_t tid = proc_live_thread(proc_fd, pid);
	int r = tid < 0 ? tid : proc_is_jvm(proc_fd, tid);
	list->denied += r == -EACCES || r == -EPERM;

	struct jvm jvm = {.threads = stat.threads};
	if (r <= 0 || proc_identify(proc_fd, pid, &list->arena, &jvm.process) < 0)
		return;
	if (choice->by != CHOOSE_UNIT)
		jvm.process.place = proc_find_place(proc_fd, pid, &list->arena);
	if (is_chosen(choice, &jvm.process))
		VECTOR_ADD(&list->jvms, jvm);
}

int jvm_list_find(struct jvm_list *list, const struct jvm_choice *choice)
{
	_cleanup_(vector_done) struct pid_vector pids = {0};
	int r = proc_list_ids(AT_FDCWD, "/proc", &pids);
	if (r < 0) {
		log_error("cannot list /proc: %s; jhang needs it mounted", strerror(-r));
		return r;
	}
	FOREACH (pid, pids)
		consider(list, *pid, choice);
	return 0;
}

void jvm_list_done(struct jvm_list *list)
{
	free(list->jvms.items);
	arena_done(&list->arena);
}

const char *jvm_list_caveat(struct jvm_list *list)
{
	if (!list->denied)
		return "";
	return arena_printf(&list->arena,
	                    "; %u other process%s could not be checked: that takes root or CAP_SYS_PTRACE",
	                    list->denied, list->denied == 1 ? "" : "es");
}
