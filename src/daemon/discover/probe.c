#include "daemon/discover/probe.h"

#include "base/child.h"
#include "daemon/common/worker.h"
#include "daemon/discover/error-files.h"
#include "daemon/watch/lifetime.h"
#include "inspect/inspect.h"
#include "proc/identity.h"

/* The kubelet links a container's log only once that has started, and a busy one may be slow about it. */
#define NAME_PATIENCE_US (2 * MINUTE)

/* Its crash log bears the pid that it knows itself by, which kernels before 4.1 do not give. */
static int read_subject(int proc_fd, pid_t pid, struct subject *ret)
{
	int r = subject_read(proc_fd, pid, ret);
	if (r < 0 || ret->namespace_pid)
		return r;
	pid_t inner = task_is_nested(proc_fd, pid) ? inspect_inner_pid(pid) : pid;
	ret->namespace_pid = inner > 0 ? inner : pid;
	return 0;
}

bool probe_process(pid_t pid, bool describe_any, struct probe_result *ret)
{
	_cleanup_(closep) int proc_fd = proc_open(pid);
	pid_t tid = proc_fd < 0 ? proc_fd : proc_live_thread(proc_fd, pid);
	int r = tid < 0 ? tid : proc_is_jvm(proc_fd, tid);
	if (r < 0)
		return false;
	ret->is_jvm = r > 0;
	if (!ret->is_jvm && !describe_any)
		return true;
	error_files_read(proc_fd, tid, &ret->error_files);
	if (read_subject(proc_fd, pid, &ret->subject) < 0)
		return false;
	struct task_stat stat;
	ret->stack_start = task_read_stat(proc_fd, tid, &stat) < 0 ? 0 : stat.stack_start;
	struct process_info process = subject_process(&ret->subject);
	ret->awaits_name = placement_lacks_name(&process.place) &&
	                   moment_now().since_boot < subject_started_at(&ret->subject) + NAME_PATIENCE_US;
	/* What was known of it must not give way to the blanks that a dying process shows. */
	return !proc_is_exiting(proc_fd, tid);
}

struct check {
	struct subject subject;
	struct error error;
};

static int check_process(void *context, void *answer)
{
	pid_t pid = *(const pid_t *)context;
	struct check *check = answer;
	_cleanup_(report_freep) struct report *report = NULL;
	if (inspect_identify(pid, &report, &check->error) < 0)
		return EXIT_FAILURE;
	/* A thread's id stands for its process. */
	_cleanup_(closep) int proc_fd = proc_open(report->process.pid);
	int r = proc_fd < 0 ? proc_fd : read_subject(proc_fd, report->process.pid, &check->subject);
	if (r < 0)
		return error_set(&check->error, EXIT_FAILURE, "cannot watch process %d: %s", pid,
		                 strerror(-r));
	return EXIT_SUCCESS;
}

int probe_pinned(pid_t pid, struct subject *ret, struct error *error)
{
	struct check check;
	struct child_task task = {check_process, &pid, sizeof(check), INSPECT_MEMORY_CAP};
	int status = child_ask(&task, inspect_deadline_us(&(struct inspect_options){0}), &check);
	if (status == EXIT_FAILURE && *check.error.message)
		return error_set(error, -EINVAL, "%s", check.error.message);
	if (status != EXIT_SUCCESS)
		return error_set(error, -EIO,
		                 "cannot watch process %d: the child that looks at it failed: %s", pid,
		                 worker_failure(status));
	*ret = check.subject;
	return 0;
}
