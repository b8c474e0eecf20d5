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
	int64_t slot, frame_size;
	bool is_only_call;
};

/* Whether the function, or one that it jumps to, makes the system call that returns to `pc`. */
static bool becomes_leaf(struct memory *code, uint64_t function, uint64_t pc)
{
	_cleanup_(vector_done) struct traced_calls calls = {0};
	traced_calls_find(code, function, &calls);
	FOREACH (call, calls)
		if (call->return_address == pc)
			return true;
	return false;
}

static struct way_in find_way_in(struct memory *code, uint64_t function, uint64_t pc)
{
	_cleanup_(vector_done) struct traced_calls calls = {0};
	struct way_in way = {0};
	traced_calls_find(code, function, &calls);
	FOREACH (call, calls) {
		struct origin slot = call->own_return;
		if (!slot.is_loaded || slot.base != CPU_SP || !becomes_leaf(code, call->target, pc))
			continue;
		if (!way.return_address)
			way = (struct way_in){call->return_address, slot.offset, call->frame_size, true};
		else if (way.slot == slot.offset && way.frame_size == call->frame_size)
			way.is_only_call = false;
		else
			return (struct way_in){0};
	}
	return way;
}

static const struct way_in *way_in(struct snapshot *snapshot, uint64_t function, uint64_t pc)
{
	struct way_in *way;
	if (!MAP_RECALL(&snapshot->ways_to_leaves, hash_number(hash_number(HASH_START, function), pc), way))
		*way = find_way_in(&snapshot->target->stable.memory, function, pc);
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
		const struct way_in *way = way_in(snapshot, called, registers->value[CPU_PC]);
		if (!way->return_address || way->slot != slot)
			continue;
		register_set(&caller, CPU_PC, way->return_address);
		*registers = caller;
		return way->is_only_call ? LINK_TO_CALL : LINK_TO_FUNCTION;
	}
	return LINK_UNKNOWN;
}
