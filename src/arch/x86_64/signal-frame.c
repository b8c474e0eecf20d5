#include <signal.h>
#include <sys/ucontext.h>

#include "arch/arch.h"
#include "arch/siginfo.h"

/* The kernel's ucontext is shorter than glibc's. */
struct kernel_signal_frame {
	uint64_t flags, link;
	stack_t stack;
	mcontext_t context;
	uint64_t mask;
	siginfo_t info;
};

enum {
	TRAP_PAGE_FAULT = 14
};

static int trap_signal(const greg_t *saved)
{
	/* The trap number outlives its fault. The resume flag is set only if the fault is this one. */
	const greg_t resume_flag = 1 << 16;
	static const int signals[] = {
		[0] = SIGFPE,  [6] = SIGILL,  [12] = SIGBUS, [13] = SIGSEGV, [TRAP_PAGE_FAULT] = SIGSEGV,
		[16] = SIGFPE, [17] = SIGBUS, [19] = SIGFPE,
	};
	uint64_t trap = saved[REG_TRAPNO];
	return saved[REG_EFL] & resume_flag && trap < ELEMENTS(signals) ? signals[trap] : 0;
}

int signal_frame_read(struct memory *memory, uint64_t sp, struct signal_frame *ret)
{
	static const int slots[CPU_REGISTERS] = {
		REG_RAX, REG_RDX, REG_RCX, REG_RBX, REG_RSI, REG_RDI, REG_RBP, REG_RSP, REG_R8,
		REG_R9,  REG_R10, REG_R11, REG_R12, REG_R13, REG_R14, REG_R15, REG_RIP,
	};
	struct kernel_signal_frame frame;
	int r = memory_read(memory, sp, &frame, sizeof(frame));
	if (r < 0)
		return r;

	const greg_t *saved = frame.context.gregs;
	*ret = (struct signal_frame){
		.trap_signal = trap_signal(saved),
		.trap_address = saved[REG_CR2],
		.page_fault = saved[REG_TRAPNO] == TRAP_PAGE_FAULT,
		.signal = frame.info.si_signo,
		.code = frame.info.si_code,
		.address = (uintptr_t)frame.info.si_addr,
		.was_sent = siginfo_says_sent(&frame.info),
	};
	for (int i = 0; i < CPU_REGISTERS; i++)
		register_set(&ret->registers, i, saved[slots[i]]);
	return 0;
}
