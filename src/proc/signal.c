#include "proc/signal.h"

#include <signal.h>
#include <sys/ptrace.h>

/* A process keeps its pid, even dead, until each thread's tracer has let go. Seizing stops nothing. */
static bool hold_pid(int proc_fd, pid_t tid)
{
	struct task_status status;
	return ptrace(PTRACE_SEIZE, tid, 0L, 0L) == 0 && task_read_status(proc_fd, tid, &status) >= 0 &&
	       status.tracer == getpid();
}

int proc_signal_as_tracer(int proc_fd, pid_t pid, int number)
{
	_cleanup_(vector_done) struct pid_vector tids = {0};
	int r = proc_list_ids(proc_fd, "task", &tids);
	if (r < 0)
		return r;
	FOREACH (tid, tids)
		if (hold_pid(proc_fd, *tid))
			return kill(pid, number) < 0 ? negative_errno() : 0;
	return proc_has_ended(proc_fd, pid) ? -ESRCH : -EBUSY;
}
