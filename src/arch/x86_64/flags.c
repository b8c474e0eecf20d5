#include "arch/x86_64/flags.h"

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
