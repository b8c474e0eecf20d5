/* What arch/arch.h needs to know of AArch64 at compile time. */
#pragma once

#include <elf.h>

#define CPU_ELF_MACHINE EM_AARCH64
#define CPU_DESCRIPTION "64-bit Arm"

/* In DWARF's order. Register xN is CPU_X0 + N. */
enum cpu_register {
	CPU_X0,
	CPU_X8 = 8,
	CPU_X16 = 16,
	CPU_X17,
	CPU_X18,
	CPU_X19,
	CPU_FP = 29,
	CPU_LR, /* where a call leaves its return address */
	CPU_SP,
	CPU_PC,
	CPU_REGISTERS,
};

#define CPU_FIRST_ARGUMENT CPU_X0
#define CPU_RESULT CPU_X0

/* What unwind tables call the return address, and how many columns libunwind keeps of them. */
#define CPU_RETURN_COLUMN CPU_LR
#define CPU_UNWIND_COLUMNS 97

/* The note in which a core has a thread's thread pointer. */
#define CPU_THREAD_POINTER_NOTE NT_ARM_TLS

/* Whether a call puts its return address on the stack. */
#define CPU_CALLS_PUSH false

/* What a function may use below its stack pointer. */
#define CPU_RED_ZONE 0

/* What perf events want to be told of a breakpoint on an instruction. */
#define CPU_BREAKPOINT_LENGTH 4

#define CPU_INSTRUCTION_SIZE 4

/* A signed return address has its signature in the bits that no address uses. */
static inline uint64_t cpu_plain_address(uint64_t address)
{
	return address & ((UINT64_C(1) << 48) - 1);
}
