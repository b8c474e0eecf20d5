/* Usage: older-kernel KIND COMMAND...
 * Runs a command with the system calls refused that such a kernel lacks, or that such a filter denies. */
#include <errno.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <stddef.h>
#include <stdio.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#define PIDFD_SEND_SIGNAL 424
#define PIDFD_OPEN 434
#define NEWEST 9999

/* Numbers are given out in the order of time. */
static const struct {
	const char *kind;
	unsigned first, last, error;
} refusals[] = {
	{"3.10", SYS_finit_module + 1, NEWEST, ENOSYS},
	{"4.18", PIDFD_SEND_SIGNAL, NEWEST, ENOSYS},
	{"6.1", SYS_ioctl, SYS_ioctl, ENOTTY}, /* for want of PIDFD_GET_INFO */
	{"no-pidfd", PIDFD_SEND_SIGNAL, PIDFD_OPEN, EPERM},
	{"no-pidfd-signal", PIDFD_SEND_SIGNAL, PIDFD_SEND_SIGNAL, EPERM},
	{"no-ptrace", SYS_ptrace, SYS_ptrace, EPERM},
};

static int refuse(unsigned first, unsigned last, unsigned error)
{
	struct sock_filter steps[] = {
		BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
		BPF_JUMP(BPF_JMP | BPF_JGE | BPF_K, first, 0, 2),
		BPF_JUMP(BPF_JMP | BPF_JGT | BPF_K, last, 1, 0),
		BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | error),
		BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
	};
	struct sock_fprog filter = {sizeof steps / sizeof *steps, steps};
	return prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) ?: prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter);
}

int main(int argc, char **argv)
{
	errno = EINVAL;
	for (size_t i = 0; argc > 2 && i < sizeof refusals / sizeof *refusals; i++)
		if (strcmp(argv[1], refusals[i].kind) == 0 &&
		    refuse(refusals[i].first, refusals[i].last, refusals[i].error) == 0)
			execvp(argv[2], argv + 2);
	perror(argv[0]);
	return 1;
}
