#include "capture/refusal.h"

#include <elf.h>
#include <fcntl.h>
#include <linux/capability.h>
#include <signal.h>

#include "base/file.h"
#include "proc/task.h"

static int yama_scope(void)
{
	char text[8];
	return read_text_at(AT_FDCWD, "/proc/sys/kernel/yama/ptrace_scope", text, sizeof(text)) > 0
	               ? *text - '0'
	               : 0;
}

static bool has_capability(const struct task_status *status, int capability)
{
	return status->capabilities >> capability & 1;
}

static void explain_denial(int proc_fd, pid_t pid, struct error *error)
{
	struct task_status own = {0}, theirs = {0};
	_cleanup_(closep) int own_fd = proc_open(getpid());
	task_read_status(own_fd, 0, &own);
	bool visible = task_read_status(proc_fd, 0, &theirs) >= 0;
	bool may_trace = has_capability(&own, CAP_SYS_PTRACE), same_user = visible && theirs.uid == geteuid();
	int yama = yama_scope();

	char cause[512];
	const char *text = cause;
	if (yama >= 3)
		text = "Yama forbids all tracing (kernel.yama.ptrace_scope is 3). Set it to 2 or less and reboot";
	else if (!may_trace && geteuid() == 0)
		text = "jhang runs as root but lacks the capability CAP_SYS_PTRACE. Grant it, as with "
		       "--cap-add=SYS_PTRACE for a container, or run jhang on the host";
	else if (!may_trace && visible && !same_user)
		snprintf(cause, sizeof(cause),
		         "it belongs to another user (uid %u). Run jhang with sudo, or as that user",
		         theirs.uid);
	else if (!may_trace && yama > 0)
		snprintf(
			cause, sizeof(cause),
			"Yama restricts tracing (kernel.yama.ptrace_scope is %d). Run jhang with sudo, or set it to 0",
			yama);
	else if (!may_trace)
		text = "it has privileges that you lack, or has made itself undumpable, so reading it takes the "
		       "capability CAP_SYS_PTRACE. Run jhang with sudo";
	else if (!same_user && !has_capability(&own, CAP_DAC_READ_SEARCH) &&
	         !has_capability(&own, CAP_DAC_OVERRIDE))
		text = "another user's /proc files take the capability CAP_DAC_READ_SEARCH. Grant it";
	else
		text = "a security module, a seccomp filter or a user namespace denies it. See the audit log, or "
		       "run jhang on the host";
	error_describe(error, "no permission to inspect process %d: %s", pid, text);
}

int refusal_explain(int proc_fd, pid_t pid, int code, struct error *error)
{
	/* With hidepid, /proc shows nothing of a process that exists. */
	bool hidden = code == -ESRCH && proc_fd < 0 && kill(pid, 0) < 0 && errno == EPERM;
	if (code == -EACCES || code == -EPERM || hidden)
		explain_denial(proc_fd, pid, error);
	else if (code == -ESRCH && proc_fd < 0)
		error_describe(error, "no such process: %d. \"jhang ps\" lists the JVMs on this machine",
		               pid);
	else if (code == -ESRCH)
		error_describe(error, "process %d exited before it could be inspected", pid);
	else
		error_describe(error, "cannot read process %d: %s", pid, strerror(-code));
	return code;
}

static int check_executable(int proc_fd, pid_t pid, pid_t tid, struct error *error)
{
	char path[8], header[EI_NIDENT] = "";
	if (task_read_link(proc_fd, tid, "exe", path, sizeof(path)) == -ESRCH)
		return error_set(error, -EINVAL,
		                 "process %d is a kernel thread or is exiting, and has no stacks to read. "
		                 "\"jhang ps\" lists the JVMs on this machine",
		                 pid);
	if (task_read_file(proc_fd, tid, "exe", header, sizeof(header)) > EI_CLASS &&
	    header[EI_CLASS] == ELFCLASS32)
		return error_set(
			error, -ENOEXEC,
			"process %d is a 32-bit process, and jhang reads only 64-bit ones. Use jstack or gdb",
			pid);
	return 0;
}

pid_t refusal_check_process(int proc_fd, pid_t pid, struct error *error)
{
	struct task_status status;
	struct task_stat stat;
	int r = task_read_status(proc_fd, 0, &status);
	if (r >= 0)
		r = task_read_stat(proc_fd, pid, &stat);
	if (r < 0)
		return refusal_explain(proc_fd, pid, r, error);
	if (status.tgid != pid)
		return error_set(error, -EINVAL, "%d is a thread of process %d. Run: jhang %d --thread=%d",
		                 pid, status.tgid, status.tgid, pid);

	pid_t tid = proc_live_thread(proc_fd, pid);
	if (tid < 0)
		return error_set(error, -ESRCH,
		                 "process %d is a zombie: it has exited and has no threads left. Its parent, "
		                 "process %d, has not collected it, so look there: jhang %d",
		                 pid, stat.parent, stat.parent);
	r = check_executable(proc_fd, pid, tid, error);
	return r < 0 ? r : tid;
}
