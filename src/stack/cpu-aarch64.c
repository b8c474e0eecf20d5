#include "stack/cpu.h"

#include "stack/call-sites-aarch64.h"
#include "stack/recover.h"

#define WORD sizeof(uint64_t)
#define STUB_SIZE_MAX 24
/* How far above the stack pointer the caller's own return address is sought. */
#define FRAME_SIZE_MAX (8 * KIB)
/* How much of what earlier calls have left below the stack pointer is read. */
#define LEFTOVERS_SIZE 512

static bool is_in_stub(struct snapshot *snapshot, uint64_t pc)
{
	for (uint64_t start = pc; pc - start < STUB_SIZE_MAX; start -= CPU_INSTRUCTION_SIZE)
		if (code_linkage_slot(&snapshot->target->stable.memory, start))
			return true;
	return false;
}

bool recover_caller(struct snapshot *snapshot, const struct native_site *site, bool innermost,
                    struct memory *stack, struct registers *registers)
{
	struct registers caller = *registers;
	uint64_t pc = registers->value[CPU_PC], called;
	bool has_no_frame =
		!recover_is_code(snapshot, pc) || (!site->symbol.name && is_in_stub(snapshot, pc));
	if (!innermost || !has_no_frame || !registers_undo_call(stack, &caller) ||
	    recover_call_before(snapshot, caller.value[CPU_PC], &called) == CALL_NONE)
		return false;
	*registers = caller;
	return true;
}

/* The caller is a function that calls the leaf, and whose frame, at that call, has its own return address in
 * a slot that does hold one. */
struct link_search {
	struct snapshot *snapshot;
	struct memory *stack;
	uint64_t leaf;
	struct registers caller; /* but for the pc */
	uint64_t slot;
	const struct call_site *found;
	enum link link;
	bool is_guided_by_hints;
	bool has_rival; /* another function fits as well */
};

static bool needs_frame_pointer(const struct link_search *search, const struct call_site *site)
{
	return !recover_return_slot(search->snapshot, &site->rule, search->caller);
}

static struct registers registers_at_call(const struct link_search *search, const struct call_site *site)
{
	struct registers registers = search->caller;
	register_set(&registers, CPU_PC, site->return_address);
	if (needs_frame_pointer(search, site))
		register_set(&registers, CPU_FP, search->slot - WORD);
	return registers;
}

/* Frames of many sizes have their return address in one place, but only the right size leads on from there.
 */
static bool leads_on(const struct link_search *search, const struct call_site *site)
{
	struct snapshot *snapshot = search->snapshot;
	struct registers registers = registers_at_call(search, site);
	if (unwinder_step(snapshot->unwinder, &site->rule, search->stack, &registers) <= 0)
		return false;
	_cleanup_(arena_done) struct arena scratch = {0};
	struct unwind_rule next = call_rule_at(snapshot, registers.value[CPU_PC] - 1, &scratch);
	uint64_t called;
	int r = next.state ? unwinder_step(snapshot->unwinder, &next, search->stack, &registers) : 0;
	return r == 0 ||
	       (r > 0 && recover_call_before(snapshot, registers.value[CPU_PC], &called) != CALL_NONE);
}

static bool fits(const struct link_search *search, const struct call_site *site)
{
	struct registers registers = registers_at_call(search, site);
	struct memory *code = &search->snapshot->target->stable.memory;
	if (needs_frame_pointer(search, site) &&
	    registers.value[CPU_FP] <
	            registers.value[CPU_SP] + code_locals_size(code, site->rule.function_start))
		return false;
	return recover_return_slot(search->snapshot, &site->rule, registers) == search->slot &&
	       (!search->is_guided_by_hints || leads_on(search, site));
}

static void try_sites(struct link_search *search, const struct call_sites *sites)
{
	FOREACH (site, *sites) {
		const struct call_site *found = search->found;
		if ((found && found->return_address == site->return_address) || !fits(search, site))
			continue;
		search->has_rival |= found && found->rule.function_start != site->rule.function_start;
		search->link = found ? LINK_TO_FUNCTION : LINK_TO_CALL;
		search->found = found ?: site;
	}
}

static void try_function(struct link_search *search, uint64_t address)
{
	try_sites(search, function_calls_to(search->snapshot, address, search->leaf));
}

/* A call through a pointer does not name its function. But the pointer is often on the stack, as that of a
 * thread's routine is, and the function's earlier calls have left their return addresses below it. Failing
 * that, it mostly lies in its caller's library. */
static void try_hints(struct link_search *search, uint64_t return_address)
{
	uint64_t sp = search->caller.value[CPU_SP];
	search->is_guided_by_hints = true;
	for (uint64_t at = sp - LEFTOVERS_SIZE; at < sp + FRAME_SIZE_MAX; at += WORD) {
		uint64_t word = cpu_plain_address(memory_u64(search->stack, at)), called;
		bool is_return = recover_call_before(search->snapshot, word, &called) != CALL_NONE;
		if (recover_is_code(search->snapshot, word) && is_return == (at < sp))
			try_function(search, word);
	}
	if (!search->found)
		try_sites(search, mapping_calls_to(search->snapshot, return_address, search->leaf));
	if (search->found)
		search->link = LINK_TO_LIKELY_FUNCTION;
	search->is_guided_by_hints = false;
}

enum link recover_link(struct snapshot *snapshot, const struct native_site *site, uint64_t native_method,
                       struct memory *stack, struct registers *registers)
{
	struct link_search search = {snapshot, stack, site->rule.function_start, *registers};
	register_set(&search.caller, CPU_LR, search.leaf);
	if (register_known(registers, CPU_LR) ||
	    unwinder_step(snapshot->unwinder, &site->rule, stack, &search.caller) <= 0)
		return LINK_UNKNOWN;

	uint64_t sp = search.caller.value[CPU_SP], word, called;
	bool has_tried_hints = false;
	for (search.slot = sp; search.slot < sp + FRAME_SIZE_MAX; search.slot += WORD) {
		if (memory_read(stack, search.slot, &word, sizeof(word)) < 0)
			break;
		word = cpu_plain_address(word);
		enum call_kind call = recover_call_before(snapshot, word, &called);
		if (call == CALL_NONE)
			continue;
		if (snapshot->vm && code_cache_holds(snapshot->vm, word) && native_method)
			try_function(&search, native_method);
		else if (call == CALL_DIRECT)
			try_function(&search, called);
		else if (!TAKE(has_tried_hints, true))
			try_hints(&search, word);
		if (search.found)
			break;
	}
	if (!search.found || search.has_rival)
		return native_method && function_can_become(snapshot, native_method, search.leaf)
		               ? LINK_TO_JAVA
		               : LINK_UNKNOWN;

	*registers = registers_at_call(&search, search.found);
	return search.link;
}
