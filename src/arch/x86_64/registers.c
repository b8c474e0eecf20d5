#include <asm/perf_regs.h>
#include <stddef.h>
#include <sys/ptrace.h>

#include "arch/arch.h"
#include "arch/syscalls.h"

#define ALL_KNOWN ((1U << CPU_REGISTERS) - 1)

const char *const cpu_register_names[CPU_REGISTERS] = {
	"rax", "rdx", "rcx", "rbx", "rsi", "rdi", "rbp", "rsp", "r8",
	"r9",  "r10", "r11", "r12", "r13", "r14", "r15", "rip",
};

const struct perf_register perf_registers[CPU_REGISTERS] = {
	{PERF_REG_X86_AX, CPU_RAX},  {PERF_REG_X86_BX, CPU_RBX},  {PERF_REG_X86_CX, CPU_RCX},
	{PERF_REG_X86_DX, CPU_RDX},  {PERF_REG_X86_SI, CPU_RSI},  {PERF_REG_X86_DI, CPU_RDI},
	{PERF_REG_X86_BP, CPU_FP},   {PERF_REG_X86_SP, CPU_SP},   {PERF_REG_X86_IP, CPU_PC},
	{PERF_REG_X86_R8, CPU_R8},   {PERF_REG_X86_R9, CPU_R9},   {PERF_REG_X86_R10, CPU_R10},
	{PERF_REG_X86_R11, CPU_R11}, {PERF_REG_X86_R12, CPU_R12}, {PERF_REG_X86_R13, CPU_R13},
	{PERF_REG_X86_R14, CPU_R14}, {PERF_REG_X86_R15, CPU_R15},
};

const enum cpu_register cpu_preserved_registers[] = {
	CPU_PC, CPU_SP, CPU_FP, CPU_RBX, CPU_R12, CPU_R13, CPU_R14, CPU_R15, CPU_REGISTERS,
};

const enum cpu_register cpu_argument_registers[] = {
	CPU_RDI, CPU_RSI, CPU_RDX, CPU_RCX, CPU_R8, CPU_R9, CPU_REGISTERS,
};

/* A call pushes its return address, and does nothing else. */
bool registers_undo_call(struct memory *stack, struct registers *registers)
{
	uint64_t sp = registers->value[CPU_SP], return_address;
	if (memory_read(stack, sp, &return_address, sizeof(return_address)) < 0)
		return false;
	register_set(registers, CPU_PC, return_address);
	register_set(registers, CPU_SP, sp + sizeof(return_address));
	return true;
}

struct saved_thread saved_thread_from(const struct user_regs_struct *k)
{
	return (struct saved_thread){
		.registers = {{k->rax, k->rdx, k->rcx, k->rbx, k->rsi, k->rdi, k->rbp, k->rsp, k->r8, k->r9,
	                       k->r10, k->r11, k->r12, k->r13, k->r14, k->r15, k->rip},
	                      ALL_KNOWN},
		.thread_pointer = k->fs_base,
		.call = (long)k->orig_rax,
		.result = (long)k->rax,
		.arguments = {k->rdi, k->rsi, k->rdx, k->r10, k->r8, k->r9},
	};
}

/* The registers have said it all. */
void saved_thread_find_call(struct saved_thread *saved, struct memory *memory)
{
}

int tracee_read(pid_t tid, struct saved_thread *ret)
{
	struct user_regs_struct kernel;
	if (ptrace(PTRACE_GETREGS, tid, 0L, &kernel) < 0)
		return negative_errno();
	*ret = saved_thread_from(&kernel);
	return 0;
}

/* The kernel has yet to decide, and still fails the call if a signal handler runs first. */
int tracee_restart_call(pid_t tid, const struct saved_thread *saved)
{
	const long result = -ERESTARTNOHAND;
	return ptrace(PTRACE_POKEUSER, tid, offsetof(struct user, regs.rax), result) < 0 ? negative_errno()
	                                                                                 : 0;
}
