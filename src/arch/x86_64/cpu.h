/* What arch/arch.h needs to know of x86-64 at compile time. */
#pragma once

#include <elf.h>

#define CPU_ELF_MACHINE EM_X86_64
#define CPU_DESCRIPTION "64-bit x86"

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

#define CPU_FIRST_ARGUMENT CPU_RDI
#define CPU_RESULT CPU_RAX

/* What unwind tables call the return address, and how many columns libunwind keeps of them. */
#define CPU_RETURN_COLUMN CPU_PC
#define CPU_UNWIND_COLUMNS 17

/* A core has the thread pointer among the registers, and needs no note for it. */
#define CPU_THREAD_POINTER_NOTE 0

/* Whether a call puts its return address on the stack. */
#define CPU_CALLS_PUSH true

/* What a function may use below its stack pointer. */
#define CPU_RED_ZONE 128

/* What perf events want to be told of a breakpoint on an instruction. */
#define CPU_BREAKPOINT_LENGTH 8

/* Return addresses are never signed. */
static inline uint64_t cpu_plain_address(uint64_t address)
{
	return address;
}
