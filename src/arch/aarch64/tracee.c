/* A thread in a ptrace stop. */
#include <sys/ptrace.h>
#include <sys/uio.h>

#include "arch/aarch64/saved-call.h"
#include "arch/arch.h"
#include "arch/syscalls.h"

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

/* The kernel has already decided against a restart, so the thread is put back before the call. A signal that
 * comes meanwhile then seems to have come before it, which only a call that unblocks signals could tell. */
int tracee_restart_call(pid_t tid, const struct saved_thread *saved)
{
	if (saved->arguments[0] == ARGUMENT_LOST ||
	    syscall_argument(saved->arguments, syscall_traits(saved->call)->signal_mask))
		return -ENOTRECOVERABLE;

	struct user_regs_struct kernel;
	int r = transfer(PTRACE_GETREGSET, tid, NT_PRSTATUS, &kernel, sizeof(kernel));
	if (r < 0)
		return r;
	kernel.regs[CPU_X0] = saved->arguments[0];
	kernel.pc -= CPU_INSTRUCTION_SIZE;
	return transfer(PTRACE_SETREGSET, tid, NT_PRSTATUS, &kernel, sizeof(kernel));
}
