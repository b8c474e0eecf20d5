#include <asm/perf_regs.h>

#include "arch/arch.h"

const char *const cpu_register_names[CPU_REGISTERS] = {
	"x0",  "x1",  "x2",  "x3",  "x4",  "x5",  "x6",  "x7",  "x8",  "x9",  "x10",
	"x11", "x12", "x13", "x14", "x15", "x16", "x17", "x18", "x19", "x20", "x21",
	"x22", "x23", "x24", "x25", "x26", "x27", "x28", "x29", "x30", "sp",  "pc",
};

/* Perf events number the registers as DWARF does. */
#define ONE(number)                                             \
	{                                                       \
		PERF_REG_ARM64_X0 + (number), CPU_X0 + (number) \
	}
#define FOUR(first) ONE(first), ONE((first) + 1), ONE((first) + 2), ONE((first) + 3)
const struct perf_register perf_registers[CPU_REGISTERS] = {
	FOUR(0),  FOUR(4),  FOUR(8),
	FOUR(12), FOUR(16), FOUR(20),
	FOUR(24), FOUR(28), {PERF_REG_ARM64_PC, CPU_PC},
};

const enum cpu_register cpu_preserved_registers[] = {
	CPU_PC,      CPU_SP,      CPU_FP,      CPU_X0 + 19, CPU_X0 + 20, CPU_X0 + 21, CPU_X0 + 22,
	CPU_X0 + 23, CPU_X0 + 24, CPU_X0 + 25, CPU_X0 + 26, CPU_X0 + 27, CPU_X0 + 28, CPU_REGISTERS,
};

const enum cpu_register cpu_argument_registers[] = {
	CPU_X0,     CPU_X0 + 1, CPU_X0 + 2, CPU_X0 + 3,    CPU_X0 + 4,
	CPU_X0 + 5, CPU_X0 + 6, CPU_X0 + 7, CPU_REGISTERS,
};

/* A call sets the link register, and does nothing else. */
bool registers_undo_call(struct memory *stack, struct registers *registers)
{
	if (!register_known(registers, CPU_LR))
		return false;
	register_set(registers, CPU_PC, cpu_plain_address(registers->value[CPU_LR]));
	register_forget(registers, CPU_LR);
	return true;
}

struct saved_thread saved_thread_from(const struct user_regs_struct *kernel)
{
	struct saved_thread saved = {.registers = registers_at(kernel->pc, kernel->sp), .call = -1};
	for (enum cpu_register which = CPU_X0; which <= CPU_LR; which++)
		register_set(&saved.registers, which, kernel->regs[which]);
	memcpy(saved.arguments, kernel->regs, sizeof(saved.arguments));
	return saved;
}
