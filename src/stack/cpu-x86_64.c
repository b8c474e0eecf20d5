#include "stack/cpu.h"

#include "stack/recover.h"

#define WORD sizeof(uint64_t)
/* How far up the stack to look: for the caller of a function that has a name, and where there is little else
 * to go by. */
#define NAMED_FRAME_MAX (8 * KIB)
#define NEARBY 64
/* The longest function that is recognised with no symbol and no table, such as glibc's clone. */
#define UNNAMED_FUNCTION_MAX 256

bool recover_caller(struct snapshot *snapshot, const struct native_site *site, bool innermost,
                    struct memory *stack, struct registers *registers)
{
	uint64_t pc = registers->value[CPU_PC], sp = registers->value[CPU_SP], word, called = 0;
	/* After a call to an address that is no code, nothing but the return address was pushed. */
	bool wild_call = innermost && !recover_is_code(snapshot, pc);
	uint64_t end = sp + NEARBY;
	if (site->symbol.name)
		end = sp + NAMED_FRAME_MAX;
	else if (wild_call)
		end = sp + WORD;

	for (uint64_t at = sp; at < end && memory_read(stack, at, &word, sizeof(word)) >= 0; at += WORD) {
		enum call_kind call = recover_call_before(snapshot, word, &called);
		bool ours = site->symbol.name ? recover_leads_to(snapshot, called, site->symbol.address)
		                              : called <= pc && pc - called < UNNAMED_FUNCTION_MAX;
		if (!(call == CALL_DIRECT && ours) && !(call != CALL_NONE && wild_call))
			continue;
		/* Nothing says where other registers were saved, unless nothing was. */
		if (at != sp)
			registers->known = 0;
		register_set(registers, CPU_PC, word);
		register_set(registers, CPU_SP, at + WORD);
		return true;
	}
	return false;
}

/* A call pushes its return address. */
enum link recover_link(struct snapshot *snapshot, const struct native_site *site, uint64_t native_method,
                       struct memory *stack, struct registers *registers)
{
	return LINK_UNKNOWN;
}
