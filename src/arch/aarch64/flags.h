/* The flags, and the conditions that read them. */
#pragma once

#include "arch/aarch64/instruction.h"
#include "arch/arithmetic.h"

/* As `calculate`, but here the carry is set by a subtraction that does not borrow. */
struct outcome calculate_with_carry(enum arithmetic operation, uint64_t a, uint64_t b, unsigned size);

unsigned flags_of_nzcv(unsigned nzcv);

bool condition_holds(enum condition condition, unsigned flags);
