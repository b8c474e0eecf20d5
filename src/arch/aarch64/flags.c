#include "arch/aarch64/flags.h"

struct outcome calculate_with_carry(enum arithmetic operation, uint64_t a, uint64_t b, unsigned size)
{
	struct outcome outcome = calculate(operation, a, b, size);
	outcome.flags ^= operation == ARITHMETIC_SUBTRACT ? FLAG_CARRY : 0;
	return outcome;
}

unsigned flags_of_nzcv(unsigned nzcv)
{
	return (nzcv & 8 ? FLAG_SIGN : 0) | (nzcv & 4 ? FLAG_ZERO : 0) | (nzcv & 2 ? FLAG_CARRY : 0) |
	       (nzcv & 1 ? FLAG_OVERFLOW : 0);
}

bool condition_holds(enum condition condition, unsigned flags)
{
	bool zero = flags & FLAG_ZERO, carry = flags & FLAG_CARRY, sign = flags & FLAG_SIGN,
	     overflow = flags & FLAG_OVERFLOW;
	const bool holds[] = {
		[CONDITION_EQ] = zero,
		[CONDITION_HS] = carry,
		[CONDITION_MI] = sign,
		[CONDITION_VS] = overflow,
		[CONDITION_HI] = carry && !zero,
		[CONDITION_GE] = sign == overflow,
		[CONDITION_GT] = sign == overflow && !zero,
		[CONDITION_ALWAYS] = true,
	};
	return condition % 2 ? !holds[condition - 1] : holds[condition];
}
