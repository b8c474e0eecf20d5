#include "proc/children.h"

#include <fcntl.h>

#include "base/file.h"
#include "base/text.h"
#include "base/timespan.h"

#define LIST_SIZE_MAX (64 * KIB)
/* A file for each thread costs more than a census does for all of an inspection's looks. */
#define THREADS_MAX 64
#define CENSUS_LIFE_US (10 * SEC)

struct counted {
	pid_t pid, session;
	pid_t parent; /* negative until it is needed */
};

/* All processes, listed once for the looks of an inspection. */
static struct {
	VECTOR(struct counted) processes;
	uint64_t taken_at;
} census;

static void take_census(void)
{
	_cleanup_(vector_done) struct pid_vector pids = {0};
	proc_list_ids(AT_FDCWD, "/proc", &pids);
	census.processes.count = 0;
	census.taken_at = monotonic_us();
	FOREACH (pid, pids)
		VECTOR_ADD(&census.processes, (struct counted){*pid, getsid(*pid), -1});
}

static pid_t read_parent(pid_t pid)
{
	char path[64], text[1024];
	struct task_stat stat;
	snprintf(path, sizeof(path), "/proc/%d/task/%d/stat", pid, pid);
	return read_text_at(AT_FDCWD, path, text, sizeof(text)) > 0 && task_parse_stat(text, &stat) >= 0
	               ? stat.parent
	               : 0;
}

static void list_from_census(pid_t pid, struct pid_vector *children)
{
	if (!census.taken_at || monotonic_us() - census.taken_at > CENSUS_LIFE_US)
		take_census();
	/* A child is in its parent's session or leads its own, and that is far quicker to ask for. */
	pid_t session = getsid(pid);
	FOREACH (each, census.processes) {
		if (each->parent < 0 && (each->session == session || each->session == each->pid))
			each->parent = read_parent(each->pid);
		if (each->parent == pid)
			VECTOR_ADD(children, each->pid);
	}
}

static void list_of_thread(int proc_fd, pid_t tid, struct pid_vector *children)
{
	_cleanup_(closep) int fd = task_open_file(proc_fd, tid, "children");
	_cleanup_(freep) char *text = NULL;
	if (fd < 0 || read_all(fd, LIST_SIZE_MAX, &text, NULL) < 0)
		return;
	pid_t child;
	for (char *rest = text, *word; (word = strsep(&rest, " "));)
		if (parse_pid(word, &child) >= 0)
			VECTOR_ADD(children, child);
}

void proc_list_children(int proc_fd, pid_t pid, struct pid_vector *children)
{
	_cleanup_(vector_done) struct pid_vector tids = {0};
	if (access("/proc/thread-self/children", F_OK) == 0)
		proc_list_some_ids(proc_fd, "task", THREADS_MAX + 1, &tids);
	if (!tids.count || tids.count > THREADS_MAX) {
		list_from_census(pid, children);
		return;
	}
	FOREACH (tid, tids)
		list_of_thread(proc_fd, *tid, children);
}
