#include "daemon/watch/witness.h"

#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/mman.h>

#include "base/missing.h"
#include "proc/cgroup-memory.h"
#include "proc/exit-status.h"

#define STACK_SIZE (256 * KIB)
/* It is ignored by default, so a handler that does nothing changes nothing else. */
#define STOP_SIGNAL SIGURG

/* In a shared mapping, as a futex must be whose owner is in another process. */
struct witness {
	/* A priority-inheriting futex holds its owner's tid, and the kernel hands it to a waiter when that
	 * thread exits. The thread never sees this one. It shows a waiter's better priority in /proc, but
	 * only a real-time one changes its share of the CPU. */
	_Atomic uint32_t futex;
	int proc_fd, oom_kills_fd;
	pthread_t thread;
	struct testimony testimony;
	atomic_bool has_testified;
};

/* The daemon forks at any time, so this takes no lock and allocates nothing. */
static void *testify(void *context)
{
	struct witness *witness = context;
	if (syscall(SYS_futex, &witness->futex, FUTEX_LOCK_PI, 0, NULL, NULL, 0) < 0 && errno != ESRCH)
		return NULL;
	witness->testimony.status = proc_exit_status(witness->proc_fd);
	witness->testimony.oom_kills = cgroup_read_oom_kills(witness->oom_kills_fd);
	witness->has_testified = true;
	return NULL;
}

static void on_stop_signal(int number)
{
}

static int start_thread(struct witness *witness)
{
	sigaction(STOP_SIGNAL, &(struct sigaction){.sa_handler = on_stop_signal, .sa_flags = SA_RESTART},
	          NULL);
	sigset_t others, before;
	sigfillset(&others);
	sigdelset(&others, STOP_SIGNAL);
	pthread_attr_t attributes;
	pthread_attr_init(&attributes);
	pthread_attr_setstacksize(&attributes, STACK_SIZE);
	pthread_sigmask(SIG_SETMASK, &others, &before);
	int error = pthread_create(&witness->thread, &attributes, testify, witness);
	pthread_sigmask(SIG_SETMASK, &before, NULL);
	pthread_attr_destroy(&attributes);
	return -error;
}

static bool is_real_time(void)
{
	int policy = sched_getscheduler(0) & ~SCHED_RESET_ON_FORK;
	return policy != SCHED_OTHER && policy != SCHED_BATCH && policy != SCHED_IDLE;
}

struct witness *witness_start(int proc_fd, pid_t tid, int oom_kills_fd)
{
	if (is_real_time())
		return NULL;
	struct witness *witness =
		mmap(NULL, sizeof(*witness), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	if (witness == MAP_FAILED)
		return NULL;
	/* A child that its target has corrupted must not reach it. */
	madvise(witness, sizeof(*witness), MADV_DONTFORK);
	*witness = (struct witness){tid, proc_fd, oom_kills_fd, .testimony = NO_TESTIMONY};
	if (start_thread(witness) >= 0)
		return witness;
	munmap(witness, sizeof(*witness));
	return NULL;
}

bool witness_needs_other_thread(const struct witness *witness)
{
	return witness->has_testified && witness->testimony.status <= 0;
}

struct testimony witness_stop(struct witness *witness)
{
	if (!witness)
		return NO_TESTIMONY;
	/* The signal makes the kernel start the call again, and it then finds the futex free. */
	witness->futex = 0;
	pthread_kill(witness->thread, STOP_SIGNAL);
	pthread_join(witness->thread, NULL);
	struct testimony testimony = witness->testimony;
	munmap(witness, sizeof(*witness));
	return testimony;
}
