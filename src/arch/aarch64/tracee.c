/* A thread in a ptrace stop. */
#include <fcntl.h>
#include <signal.h>
#include <sys/ptrace.h>
#include <sys/uio.h>

#include "arch/arch.h"
#include "arch/syscalls.h"
#include "base/file.h"

/* With the largest vector registers, a signal frame takes about this much. */
#define SIGNAL_FRAME_MAX (16 * KIB)
#define PENDING_SIGNALS_MAX 32

struct tracee_memory {
	struct memory memory;
	pid_t tid;
};

static int read_tracee(struct memory *memory, uint64_t address, void *buffer, size_t size)
{
	struct iovec local = {buffer, size}, remote = {(void *)(uintptr_t)address, size};
	ssize_t got = process_vm_readv(((struct tracee_memory *)memory)->tid, &local, 1, &remote, 1, 0);
	return got == (ssize_t)size ? 0 : -EFAULT;
}

static int transfer(int request, pid_t tid, long note, void *data, size_t size)
{
	return ptrace(request, tid, note, &(struct iovec){data, size}) < 0 ? negative_errno() : 0;
}

int tracee_read(pid_t tid, struct saved_thread *ret)
{
	struct user_regs_struct kernel;
	int r = transfer(PTRACE_GETREGSET, tid, NT_PRSTATUS, &kernel, sizeof(kernel));
	if (r < 0)
		return r;
	*ret = saved_thread_from(&kernel);
	saved_thread_find_call(ret, &(struct tracee_memory){{read_tracee}, tid}.memory);
	return 0;
}

static bool has_pending_signal(pid_t tid, unsigned queue)
{
	siginfo_t pending[PENDING_SIGNALS_MAX];
	struct __ptrace_peeksiginfo_args which = {.flags = queue, .nr = ELEMENTS(pending)};
	uint64_t blocked = 0;
	ptrace(PTRACE_GETSIGMASK, tid, sizeof(blocked), &blocked);
	long count = ptrace(PTRACE_PEEKSIGINFO, tid, &which, pending);
	for (long i = 0; i < count; i++)
		if (!(blocked >> (pending[i].si_signo - 1) & 1))
			return true;
	return false;
}

static bool is_about_to_get_signal(pid_t tid)
{
	siginfo_t cause;
	bool is_our_stop = ptrace(PTRACE_GETSIGINFO, tid, 0L, &cause) >= 0 && cause.si_code >> 8 > 0;
	return !is_our_stop || has_pending_signal(tid, 0) ||
	       has_pending_signal(tid, PTRACE_PEEKSIGINFO_SHARED);
}

/* A handler's return restores the very same registers, and leaves a frame that has them side by side. */
static bool may_have_left_handler(pid_t tid, const struct registers *registers)
{
	struct tracee_memory stack = {{read_tracee}, tid};
	const uint64_t sp = registers->value[CPU_SP], saved[] = {sp, registers->value[CPU_PC]};
	uint8_t below[SIGNAL_FRAME_MAX];
	return memory_read(&stack.memory, sp - sizeof(below), below, sizeof(below)) < 0 ||
	       memmem(below, sizeof(below), saved, sizeof(saved));
}

/* The kernel still has it, but shows it only in /proc, and only while the thread counts as in a call. */
static int read_first_argument(pid_t tid, int call, uint64_t *ret)
{
	char path[64], text[256];
	snprintf(path, sizeof(path), "/proc/%d/task/%d/syscall", tid, tid);
	_cleanup_(closep) int fd = open(path, O_RDONLY | O_CLOEXEC);
	int r = fd < 0 ? negative_errno()
	               : transfer(PTRACE_SETREGSET, tid, NT_ARM_SYSTEM_CALL, &call, sizeof(call));
	if (r < 0)
		return r;
	r = pread_text(fd, text, sizeof(text));
	transfer(PTRACE_SETREGSET, tid, NT_ARM_SYSTEM_CALL, &(int){-1}, sizeof(int));
	if (r < 0)
		return r;

	char *rest;
	if (strtol(text, &rest, 10) != call)
		return -EINVAL;
	*ret = strtoull(rest, NULL, 16);
	return 0;
}

/* The kernel has already decided against a restart, so the thread is put back before the call. That would
 * also hide the EINTR that a signal has earned, which a call that lets signals through must never lose. */
int tracee_restart_call(pid_t tid, const struct saved_thread *saved)
{
	if (syscall_argument(saved->arguments, syscall_traits(saved->call)->signal_mask) ||
	    is_about_to_get_signal(tid) || may_have_left_handler(tid, &saved->registers))
		return 0;

	struct user_regs_struct kernel;
	uint64_t first = 0;
	int r = transfer(PTRACE_GETREGSET, tid, NT_PRSTATUS, &kernel, sizeof(kernel));
	if (r >= 0)
		r = read_first_argument(tid, (int)saved->call, &first);
	if (r < 0)
		return r;
	kernel.regs[CPU_X0] = first;
	kernel.pc -= CPU_INSTRUCTION_SIZE;
	return transfer(PTRACE_SETREGSET, tid, NT_PRSTATUS, &kernel, sizeof(kernel));
}
