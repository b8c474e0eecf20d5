#include "base/child.h"

#include <signal.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>

#include "base/timespan.h"

#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/lsan_interface.h>
#endif

/* How long a child gets to let go of a thread it holds, and then to die. */
#define GRACE_US (500 * MSEC)

static void prepare_child(pid_t parent, size_t memory_cap)
{
	sigset_t none;
	sigemptyset(&none);
	signal(SIGTERM, SIG_DFL);
	signal(SIGCHLD, SIG_DFL);
	sigprocmask(SIG_SETMASK, &none, NULL);

	prctl(PR_SET_PDEATHSIG, SIGTERM);
	if (getppid() != parent)
		_exit(EXIT_FAILURE);
#ifdef __SANITIZE_ADDRESS__
	/* The sanitizer's shadow memory is far larger than any cap. */
	memory_cap = 0;
#endif
	if (memory_cap)
		setrlimit(RLIMIT_DATA, &(struct rlimit){memory_cap, memory_cap});
}

static pid_t fork_for(const struct child_task *task, void *answer)
{
	pid_t parent = getpid();
	/* An inherited SIG_IGN would have the kernel reap the child, and its status with it. */
	struct sigaction action;
	if (sigaction(SIGCHLD, NULL, &action) == 0 && action.sa_handler == SIG_IGN)
		signal(SIGCHLD, SIG_DFL);
	fflush(NULL);
	pid_t pid = fork();
	if (pid != 0)
		return pid < 0 ? negative_errno() : pid;

	prepare_child(parent, task->memory_cap);
	int status = task->work(task->context, answer);
	fflush(NULL);
#ifdef __SANITIZE_ADDRESS__
	__lsan_do_leak_check();
#endif
	_exit(status);
}

int child_start(const struct child_task *task, struct child *ret)
{
	struct child child = {.answer_size = task->answer_size};
	if (child.answer_size) {
		child.answer = mmap(NULL, child.answer_size, PROT_READ | PROT_WRITE,
		                    MAP_SHARED | MAP_ANONYMOUS, -1, 0);
		if (child.answer == MAP_FAILED)
			return negative_errno();
	}
	child.pid = fork_for(task, child.answer);
	if (child.pid < 0) {
		child_done(&child);
		return child.pid;
	}
	/* A later child, which its own target may corrupt, must not be able to change this one's answer. */
	if (child.answer)
		madvise(child.answer, child.answer_size, MADV_DONTFORK);
	*ret = child;
	return 0;
}

void child_done(struct child *child)
{
	if (child->answer)
		munmap(TAKE_PTR(child->answer), child->answer_size);
}

static bool reap_within(pid_t pid, uint64_t timeout_us, int *ret_status)
{
	sigset_t wanted, before;
	sigemptyset(&wanted);
	sigaddset(&wanted, SIGCHLD);
	sigprocmask(SIG_BLOCK, &wanted, &before);

	/* Counted in short slices, so that time spent suspended by Ctrl-Z is not held against the child. */
	const uint64_t slice = 100 * MSEC;
	pid_t reaped;
	for (uint64_t spent = 0; (reaped = waitpid(pid, ret_status, WNOHANG)) == 0 && spent < timeout_us;) {
		uint64_t start = monotonic_us();
		sigtimedwait(&wanted, NULL, &(struct timespec){.tv_nsec = slice * 1000});
		uint64_t waited = monotonic_us() - start;
		spent += MIN(waited, 2 * slice);
	}
	sigprocmask(SIG_SETMASK, &before, NULL);
	return reaped == pid;
}

int child_wait(const struct child *child, uint64_t timeout_us)
{
	pid_t pid = child->pid;
	int status;
	if (reap_within(pid, timeout_us, &status))
		return WIFEXITED(status) ? WEXITSTATUS(status) : -ECANCELED;

	kill(pid, SIGTERM);
	if (!reap_within(pid, GRACE_US, &status)) {
		kill(pid, SIGKILL);
		/* A child stuck in the kernel is left behind rather than waited for. */
		reap_within(pid, GRACE_US, &status);
	}
	return -ETIMEDOUT;
}

int child_ask(const struct child_task *task, uint64_t timeout_us, void *ret_answer)
{
	_cleanup_(child_done) struct child child = {0};
	memset(ret_answer, 0, task->answer_size);
	int r = child_start(task, &child);
	if (r < 0)
		return r;
	r = child_wait(&child, timeout_us);
	if (child.answer)
		memcpy(ret_answer, child.answer, child.answer_size);
	return r;
}
