#include "capture/tracer.h"

#include <pthread.h>
#include <signal.h>
#include <sys/ptrace.h>
#include <sys/wait.h>

#include "arch/arch.h"
#include "arch/syscalls.h"
#include "base/timespan.h"

struct visit {
	pid_t tid;
	uint64_t timeout_us;
	void (*while_stopped)(const struct registers *, void *);
	void *context;
	struct stop_effect effect;
	int result;
};

/* Leaves the stop uncollected: if we die now, the kernel still delivers the signal that it holds. */
static int await_stop(pid_t tid, uint64_t deadline, siginfo_t *ret)
{
	sigset_t child_changed;
	sigemptyset(&child_changed);
	sigaddset(&child_changed, SIGCHLD);
	for (;;) {
		ret->si_pid = 0;
		if (waitid(P_PID, tid, ret, WSTOPPED | WEXITED | __WALL | WNOWAIT | WNOHANG) < 0)
			return -ESRCH;
		/* gVisor's waitid tells that something happened, but not what. */
		if (ret->si_pid)
			return ptrace(PTRACE_GETSIGINFO, tid, 0L, ret) < 0 ? -ESRCH : 0;
		if (monotonic_us() >= deadline)
			return -ETIMEDOUT;
		sigtimedwait(&child_changed, NULL, &(struct timespec){.tv_nsec = MSEC * 1000});
	}
}

static int hold_and_release(struct visit *visit)
{
	if (ptrace(PTRACE_SEIZE, visit->tid, 0L, 0L) < 0)
		return negative_errno();
	uint64_t asked = monotonic_us();
	if (ptrace(PTRACE_INTERRUPT, visit->tid, 0L, 0L) < 0)
		return negative_errno();
	siginfo_t stop;
	int r = await_stop(visit->tid, asked + visit->timeout_us, &stop);
	if (r < 0)
		return r;

	uint64_t stopped = monotonic_us();
	bool event = stop.si_code >> 8 == PTRACE_EVENT_STOP;
	long signal = stop.si_signo;
	/* The EINTR that follows a job-control stop is the program's due, not our doing. */
	bool job_control = event ? signal != SIGTRAP : signal == SIGSTOP;

	struct saved_thread saved;
	r = tracee_read(visit->tid, &saved);
	if (r >= 0) {
		const struct syscall_traits *call = syscall_traits(saved.call);
		if (!job_control && saved.result == -EINTR && call->stop & STOP_FAILS)
			visit->effect.failed_call = tracee_restart_call(visit->tid, &saved) < 0;
		visit->effect.ended_transfer = saved.result > 0 && call->stop & STOP_CUTS_SHORT;
		visit->effect.saved = saved;
		visit->while_stopped(&saved.registers, visit->context);
	}
	ptrace(PTRACE_DETACH, visit->tid, 0L, event ? 0L : signal);
	visit->effect.pause_us = monotonic_us() - stopped;
	return r;
}

static void *run_visit(void *argument)
{
	struct visit *visit = argument;
	visit->result = hold_and_release(visit);
	return NULL;
}

int tracer_visit(pid_t tid, uint64_t timeout_us,
                 void (*while_stopped)(const struct registers *, void *context), void *context,
                 struct stop_effect *ret_effect)
{
	struct visit visit = {tid, timeout_us, while_stopped, context};

	/* Ctrl-C and Ctrl-Z wait until the thread is free again. */
	sigset_t all, before;
	sigfillset(&all);
	pthread_sigmask(SIG_BLOCK, &all, &before);

	/* A thread that never stops cannot be detached from. Only its tracer's exit releases it, so the
	 * tracer is a thread made for this one visit. */
	pthread_t tracer;
	int r = -pthread_create(&tracer, NULL, run_visit, &visit);
	if (r == 0) {
		pthread_join(tracer, NULL);
		r = visit.result;
	}
	pthread_sigmask(SIG_SETMASK, &before, NULL);
	*ret_effect = visit.effect;
	return r;
}
