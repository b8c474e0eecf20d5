/* The x86-64 registers that unwinding needs, some of which may be unknown. */
#pragma once

#include <sys/user.h>

#include "base/memory.h"

/* In DWARF's order. */
enum cpu_register {
	CPU_RAX,
	CPU_RDX,
	CPU_RCX,
	CPU_RBX,
	CPU_RSI,
	CPU_RDI,
	CPU_FP,
	CPU_SP,
	CPU_R8,
	CPU_R9,
	CPU_R10,
	CPU_R11,
	CPU_R12,
	CPU_R13,
	CPU_R14,
	CPU_R15,
	CPU_PC,
	CPU_REGISTERS,
};

extern const char *const cpu_register_names[CPU_REGISTERS];

/* What a function may use below its stack pointer. */
#define CPU_RED_ZONE 128

struct registers {
	uint64_t value[CPU_REGISTERS];
	uint32_t known;
};

static inline bool register_known(const struct registers *registers, enum cpu_register which)
{
	return registers->known >> which & 1;
}

static inline void register_set(struct registers *registers, enum cpu_register which, uint64_t value)
{
	registers->value[which] = value;
	registers->known |= 1U << which;
}

struct registers registers_at(uint64_t pc, uint64_t sp);
struct registers registers_from_kernel(const struct user_regs_struct *kernel);

/* What the kernel saves on the stack to run a signal handler. */
struct signal_frame {
	struct registers registers;
	int trap_signal;       /* the signal for the CPU fault that it records, or 0 */
	uint64_t trap_address; /* for a page fault */
	bool page_fault;
	/* From the siginfo, which holds old stack contents unless the handler has SA_SIGINFO. */
	int signal, code;
	uint64_t address;
};

/* `sp` is the stack pointer in the signal return trampoline. */
int signal_frame_read(struct memory *memory, uint64_t sp, struct signal_frame *ret);
