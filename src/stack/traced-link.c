/* The caller is a function that calls the leaf, and whose frame, at that call, has its own return address in
 * a slot that does hold one. */
#include "stack/traced-link.h"

#include "base/hash.h"
#include "stack/recover.h"
#include "stack/traced.h"

#define FRAME_SIZE_MAX (8 * KIB)

/* The calls by which one function reaches the leaf. */
struct way_in {
	uint64_t return_address; /* of the first; 0 if there is none, or if their frames differ */
	int64_t slot, depth;
	bool is_only_call;
};

static bool has_depth(const struct traced_rule *rule, int64_t depth)
{
	struct origin sp = rule->of[CPU_SP];
	return sp.base == CPU_SP && !sp.is_loaded && sp.offset == depth;
}

static bool becomes_leaf(struct memory *code, uint64_t function, uint64_t pc, const struct traced_rule *leaf)
{
	_cleanup_(vector_done) struct traced_calls calls = {0};
	traced_calls_find(code, function, &calls);
	FOREACH (call, calls)
		if (call->return_address == pc && has_depth(leaf, call->depth))
			return true;
	return false;
}

static struct way_in find_way_in(struct memory *code, uint64_t function, uint64_t pc,
                                 const struct traced_rule *leaf)
{
	_cleanup_(vector_done) struct traced_calls calls = {0};
	_cleanup_(arena_done) struct arena scratch = {0};
	struct way_in way = {0};
	traced_calls_find(code, function, &calls);
	FOREACH (call, calls) {
		if (call->return_address == way.return_address)
			continue;
		const struct traced_rule *rule = traced_rule_find(code, call->return_address, true, &scratch);
		if (!rule || !has_depth(rule, call->depth) || !rule->of[CPU_PC].is_loaded ||
		    rule->of[CPU_PC].base != CPU_SP || !becomes_leaf(code, call->target, pc, leaf))
			continue;
		if (!way.return_address)
			way = (struct way_in){call->return_address, rule->of[CPU_PC].offset, call->depth,
			                      true};
		else if (way.slot == rule->of[CPU_PC].offset && way.depth == call->depth)
			way.is_only_call = false;
		else
			return (struct way_in){0};
	}
	return way;
}

static const struct way_in *way_in(struct snapshot *snapshot, uint64_t function, uint64_t pc,
                                   const struct traced_rule *leaf)
{
	struct way_in *way;
	if (!MAP_RECALL(&snapshot->ways_to_leaves, hash_number(hash_number(HASH_START, function), pc), way))
		*way = find_way_in(&snapshot->target->stable.memory, function, pc, leaf);
	return way;
}

enum link traced_link(struct snapshot *snapshot, const struct native_site *site, struct memory *stack,
                      struct registers *registers)
{
	struct origin link = site->traced->of[CPU_PC];
	struct registers caller = traced_rule_apply(site->traced, stack, registers);
	if (link.is_loaded || register_known(registers, link.base) || !register_known(&caller, CPU_SP))
		return LINK_UNKNOWN;

	uint64_t word, called;
	for (int64_t slot = 0; slot < (int64_t)FRAME_SIZE_MAX &&
	                       memory_read(stack, caller.value[CPU_SP] + slot, &word, sizeof(word)) >= 0;
	     slot += sizeof(word)) {
		if (recover_call_before(snapshot, cpu_plain_address(word), &called) != CALL_DIRECT)
			continue;
		const struct way_in *way = way_in(snapshot, called, registers->value[CPU_PC], site->traced);
		if (!way->return_address || way->slot != slot)
			continue;
		register_set(&caller, CPU_PC, way->return_address);
		*registers = caller;
		return way->is_only_call ? LINK_TO_CALL : LINK_TO_FUNCTION;
	}
	return LINK_UNKNOWN;
}
