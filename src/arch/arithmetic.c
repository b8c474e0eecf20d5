#include "arch/arithmetic.h"

int64_t sign_extend(uint64_t number, unsigned size)
{
	uint64_t sign = low_bytes(UINT64_MAX, size) / 2 + 1;
	return (int64_t)((low_bytes(number, size) ^ sign) - sign);
}

static uint64_t result_of(enum arithmetic operation, uint64_t a, uint64_t b, unsigned size)
{
	unsigned places = b % (size == sizeof(a) ? 64 : 32);
	switch (operation) {
	case ARITHMETIC_ADD:
		return a + b;
	case ARITHMETIC_SUBTRACT:
		return a - b;
	case ARITHMETIC_AND:
		return a & b;
	case ARITHMETIC_OR:
		return a | b;
	case ARITHMETIC_SHIFT_LEFT:
		return a << places;
	case ARITHMETIC_SHIFT_RIGHT:
		return a >> places;
	case ARITHMETIC_SHIFT_RIGHT_SIGNED:
		return sign_extend(a, size) >> places;
	case ARITHMETIC_ROTATE_RIGHT:
		return places ? a >> places | a << (8 * size - places) : a;
	default:
		return a ^ b;
	}
}

struct outcome calculate(enum arithmetic operation, uint64_t a, uint64_t b, unsigned size)
{
	a = low_bytes(a, size);
	b = low_bytes(b, size);
	uint64_t result = low_bytes(result_of(operation, a, b, size), size);
	unsigned flags = (result ? 0 : FLAG_ZERO) | (sign_extend(result, size) < 0 ? FLAG_SIGN : 0);
	if (operation == ARITHMETIC_ADD) {
		flags |= result < a ? FLAG_CARRY : 0;
		flags |= sign_extend(~(a ^ b) & (a ^ result), size) < 0 ? FLAG_OVERFLOW : 0;
	} else if (operation == ARITHMETIC_SUBTRACT) {
		flags |= a < b ? FLAG_CARRY : 0;
		flags |= sign_extend((a ^ b) & (a ^ result), size) < 0 ? FLAG_OVERFLOW : 0;
	}
	return (struct outcome){result, flags};
}
