/* The conditions that read the flags. */
#pragma once

#include "arch/arithmetic.h"
#include "arch/x86_64/instruction.h"

enum condition_use {
	CONDITION_NONE, /* or one that these flags do not decide */
	CONDITION_JUMPS,
	CONDITION_SETS,
	CONDITION_MOVES,
};

/* What the instruction does if its condition holds, and whether it does with those flags. */
enum condition_use condition_of(x86_insn id, unsigned flags, bool *ret_holds);
