#include "capture/tracer.h"

#include <pthread.h>
#include <signal.h>
#include <stddef.h>
#include <sys/ptrace.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#include "base/timespan.h"

/* The kernel's own code for "restart this call, unless a signal handler runs first". */
#define ERESTARTNOHAND 514

struct visit {
	pid_t tid;
	uint64_t timeout_us, pause_us;
	void (*while_stopped)(const struct registers *, void *);
	void *context;
	int result;
};

/* Calls that a stop makes fail with EINTR before they have done anything. Others restart by themselves. */
static bool fails_when_stopped(long number)
{
	static const long calls[] = {
		SYS_epoll_wait, SYS_epoll_pwait, SYS_epoll_pwait2, SYS_semop,          SYS_semtimedop,
		SYS_read,       SYS_readv,       SYS_preadv2,      SYS_recvfrom,       SYS_recvmsg,
		SYS_recvmmsg,   SYS_write,       SYS_writev,       SYS_pwritev2,       SYS_sendto,
		SYS_sendmsg,    SYS_sendmmsg,    SYS_sendfile,     SYS_splice,         SYS_accept,
		SYS_accept4,    SYS_connect,     SYS_io_getevents, SYS_io_uring_enter, SYS_rt_sigtimedwait,
	};
	for (size_t i = 0; i < ELEMENTS(calls); i++)
		if (calls[i] == number)
			return true;
	return false;
}

bool tracer_cuts_short(long number)
{
	return number == SYS_write || number == SYS_writev || number == SYS_sendto || number == SYS_sendmsg ||
	       number == SYS_sendfile || number == SYS_splice || number == SYS_recvfrom ||
	       number == SYS_recvmsg || number == SYS_pwritev2 || number == SYS_sendmmsg ||
	       number == SYS_recvmmsg;
}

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
		if (ret->si_pid)
			return ret->si_code == CLD_TRAPPED ? 0 : -ESRCH;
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
	bool event = stop.si_status >> 8 != 0;
	long signal = stop.si_status & 0xff;
	/* The EINTR that follows a job-control stop is the program's due, not our doing. */
	bool job_control = event ? signal != SIGTRAP : signal == SIGSTOP;

	struct user_regs_struct kernel;
	r = ptrace(PTRACE_GETREGS, visit->tid, 0L, &kernel) < 0 ? negative_errno() : 0;
	if (r >= 0) {
		if (!job_control && (long)kernel.rax == -EINTR && fails_when_stopped((long)kernel.orig_rax))
			ptrace(PTRACE_POKEUSER, visit->tid, offsetof(struct user, regs.rax),
			       (long)-ERESTARTNOHAND);
		struct registers registers = registers_from_kernel(&kernel);
		visit->while_stopped(&registers, visit->context);
	}
	ptrace(PTRACE_DETACH, visit->tid, 0L, event ? 0L : signal);
	visit->pause_us = monotonic_us() - stopped;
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
                 uint64_t *ret_pause_us)
{
	struct visit visit = {tid, timeout_us, 0, while_stopped, context, 0};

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
	*ret_pause_us = visit.pause_us;
	return r;
}
