#include "arch/x86_64/flags.h"

int64_t sign_extend(uint64_t number, unsigned size)
{
	uint64_t sign = low_bytes(UINT64_MAX, size) / 2 + 1;
	return (int64_t)((low_bytes(number, size) ^ sign) - sign);
}

static uint64_t result_of(x86_insn operation, uint64_t a, uint64_t b, unsigned size)
{
	unsigned places = b % (size == sizeof(a) ? 64 : 32);
	switch (operation) {
	case X86_INS_ADD:
		return a + b;
	case X86_INS_SUB:
		return a - b;
	case X86_INS_AND:
		return a & b;
	case X86_INS_OR:
		return a | b;
	case X86_INS_SHL:
		return a << places;
	case X86_INS_SHR:
		return a >> places;
	case X86_INS_SAR:
		return sign_extend(a, size) >> places;
	default:
		return a ^ b;
	}
}

struct outcome calculate(x86_insn operation, uint64_t a, uint64_t b, unsigned size)
{
	a = low_bytes(a, size);
	b = low_bytes(b, size);
	uint64_t result = low_bytes(result_of(operation, a, b, size), size);
	unsigned flags = (result ? 0 : FLAG_ZERO) | (sign_extend(result, size) < 0 ? FLAG_SIGN : 0);
	if (operation == X86_INS_ADD) {
		flags |= result < a ? FLAG_CARRY : 0;
		flags |= sign_extend(~(a ^ b) & (a ^ result), size) < 0 ? FLAG_OVERFLOW : 0;
	} else if (operation == X86_INS_SUB) {
		flags |= a < b ? FLAG_CARRY : 0;
		flags |= sign_extend((a ^ b) & (a ^ result), size) < 0 ? FLAG_OVERFLOW : 0;
	}
	return (struct outcome){result, flags};
}

/* No flag of the CPU's: the sign differs from the overflow. */
#define LESS (1 << 4)

/* A condition holds if any of its flags is set, and its opposite if none is. */
static const struct {
	unsigned flags;
	x86_insn if_any[3], if_none[3]; /* in the order of enum condition_use */
} conditions[] = {
#define FORMS(name)                                                    \
	{                                                              \
		X86_INS_J##name, X86_INS_SET##name, X86_INS_CMOV##name \
	}
	{FLAG_ZERO, FORMS(E), FORMS(NE)},
	{FLAG_CARRY, FORMS(B), FORMS(AE)},
	{FLAG_CARRY | FLAG_ZERO, FORMS(BE), FORMS(A)},
	{FLAG_SIGN, FORMS(S), FORMS(NS)},
	{FLAG_OVERFLOW, FORMS(O), FORMS(NO)},
	{LESS, FORMS(L), FORMS(GE)},
	{LESS | FLAG_ZERO, FORMS(LE), FORMS(G)},
};

enum condition_use condition_of(x86_insn id, unsigned flags, bool *ret_holds)
{
	flags |= !(flags & FLAG_SIGN) != !(flags & FLAG_OVERFLOW) ? LESS : 0;
	for (size_t i = 0; i < ELEMENTS(conditions); i++) {
		for (size_t use = 0; use < ELEMENTS(conditions[i].if_any); use++) {
			if (id != conditions[i].if_any[use] && id != conditions[i].if_none[use])
				continue;
			*ret_holds =
				(id == conditions[i].if_any[use]) == ((flags & conditions[i].flags) != 0);
			return CONDITION_JUMPS + use;
		}
	}
	return CONDITION_NONE;
}
