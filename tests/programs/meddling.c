/* Preloaded into jhang. It upsets the target just as the copier reads one of its batches of stacks.
 * MEDDLE=kill ends the target first. MEDDLE=tear spoils the copies, and makes each of its threads run. */
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

#define RANGES_IN_A_BATCH 32
#define BATCHES_LEFT_ALONE 24
#define SIGNAL_TIME_US 500000

static int batches;

static void signal_and_wait(pid_t pid, int signal)
{
	kill(pid, signal);
	usleep(SIGNAL_TIME_US);
}

ssize_t process_vm_readv(pid_t pid, const struct iovec *local, unsigned long local_count,
                         const struct iovec *remote, unsigned long remote_count, unsigned long flags)
{
	const char *way = getenv("MEDDLE");
	if (!way || local_count != 1 || remote_count != RANGES_IN_A_BATCH ||
	    __atomic_fetch_add(&batches, 1, __ATOMIC_RELAXED) != BATCHES_LEFT_ALONE)
		return syscall(SYS_process_vm_readv, pid, local, local_count, remote, remote_count, flags);

	write(STDERR_FILENO, "meddled\n", strlen("meddled\n"));
	if (strcmp(way, "kill") == 0)
		signal_and_wait(pid, SIGKILL);
	ssize_t got = syscall(SYS_process_vm_readv, pid, local, local_count, remote, remote_count, flags);
	if (strcmp(way, "tear") == 0) {
		memset(local->iov_base, 0x55, local->iov_len);
		signal_and_wait(pid, SIGSTOP);
		signal_and_wait(pid, SIGCONT);
	}
	return got;
}
