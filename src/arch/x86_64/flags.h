/* Integer arithmetic, the flags that it leaves, and the conditions that read them. */
#pragma once

#include "arch/emulation.h"
#include "arch/x86_64/instruction.h"

enum {
	FLAG_CARRY = 1 << 0,
	FLAG_ZERO = 1 << 1,
	FLAG_SIGN = 1 << 2,
	FLAG_OVERFLOW = 1 << 3,
};

int64_t sign_extend(uint64_t number, unsigned size);

struct outcome {
	uint64_t result;
	unsigned flags;
};

/* `operation` is X86_INS_ADD, SUB, AND, OR, XOR, SHL, SHR or SAR. */
struct outcome calculate(x86_insn operation, uint64_t a, uint64_t b, unsigned size);

enum condition_use {
	CONDITION_NONE, /* or one that these flags do not decide */
	CONDITION_JUMPS,
	CONDITION_SETS,
	CONDITION_MOVES,
};

/* What the instruction does if its condition holds, and whether it does with those flags. */
enum condition_use condition_of(x86_insn id, unsigned flags, bool *ret_holds);
