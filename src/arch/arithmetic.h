/* Integer arithmetic and the flags that it leaves, as all CPUs do it. */
#pragma once

#include "base/macros.h"

enum {
	FLAG_CARRY = 1 << 0, /* or the borrow of a subtraction */
	FLAG_ZERO = 1 << 1,
	FLAG_SIGN = 1 << 2,
	FLAG_OVERFLOW = 1 << 3,
};

enum arithmetic {
	ARITHMETIC_ADD,
	ARITHMETIC_SUBTRACT,
	ARITHMETIC_AND,
	ARITHMETIC_OR,
	ARITHMETIC_XOR,
	ARITHMETIC_SHIFT_LEFT,
	ARITHMETIC_SHIFT_RIGHT,
	ARITHMETIC_SHIFT_RIGHT_SIGNED,
	ARITHMETIC_ROTATE_RIGHT,
};

struct outcome {
	uint64_t result;
	unsigned flags;
};

static inline uint64_t low_bytes(uint64_t number, unsigned size)
{
	return size >= sizeof(number) ? number : number & ((UINT64_C(1) << 8 * size) - 1);
}

int64_t sign_extend(uint64_t number, unsigned size);

struct outcome calculate(enum arithmetic operation, uint64_t a, uint64_t b, unsigned size);
