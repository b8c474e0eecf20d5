#include "arch/aarch64/atomics.h"

#define EXCLUSIVE_INSTRUCTIONS_MAX 8

/* Reads the instruction that follows this one into its place. */
static bool next_is(struct memory *code, struct instruction *instruction, enum operation operation)
{
	return instruction_read(code, instruction->next, instruction) && instruction->operation == operation;
}

/* adrp x16; ldrb w16, [x16, ...]; cbz w16; the change; ret */
static bool is_helper_body(struct memory *code, uint64_t start, struct instruction *ret_change)
{
	struct instruction each = {.next = start};
	if (!next_is(code, &each, OP_MOVE) || each.to != CPU_X16 || !operand_is_number(&each.second) ||
	    !next_is(code, &each, OP_LOAD) || each.access.base != CPU_X16 || each.access.data[0] != CPU_X16 ||
	    !next_is(code, &each, OP_BRANCH_ON_BITS) || each.first != CPU_X16 ||
	    !instruction_read(code, each.next, &each))
		return false;
	*ret_change = each;
	return each.operation >= OP_SWAP && each.operation <= OP_ATOMIC_OTHER &&
	       next_is(code, &each, OP_RETURN);
}

bool atomic_helper_at(struct memory *code, uint64_t function, struct instruction *ret)
{
	struct instruction landing_pad = {.next = function};
	return is_helper_body(code, next_is(code, &landing_pad, OP_HINT) ? landing_pad.next : function, ret);
}

bool atomic_helper_branches_at(struct memory *code, uint64_t address)
{
	return is_helper_body(code, address - UINT64_C(2) * CPU_INSTRUCTION_SIZE, &(struct instruction){0});
}

/* The instructions before an exclusive store, from the nearest back to its load. */
struct sequence {
	struct instruction steps[EXCLUSIVE_INSTRUCTIONS_MAX];
	size_t count;
};

static bool read_sequence(struct memory *code, const struct instruction *store, struct sequence *ret)
{
	for (ret->count = 0; ret->count < ELEMENTS(ret->steps);) {
		struct instruction *step = &ret->steps[ret->count++];
		if (!instruction_read(code, store->next - (ret->count + 1) * CPU_INSTRUCTION_SIZE, step))
			return false;
		if (step->access.is_exclusive)
			return step->operation == OP_LOAD && step->access.base == store->access.base;
		if (instruction_flow(step) != FLOW_ON && instruction_flow(step) != FLOW_BRANCH)
			return false;
	}
	return false;
}

static enum write_kind write_kind_of(enum operation operation)
{
	switch (operation) {
	case OP_ADD:
	case OP_SUBTRACT:
		return WRITE_ADD;
	case OP_AND:
		return WRITE_CLEAR_BITS;
	case OP_OR:
		return WRITE_SET_BITS;
	default:
		return WRITE_OTHER;
	}
}

/* The one instruction between the load and the store works on what was loaded. */
static void describe_work(struct exclusive_change *change, const struct instruction *work,
                          enum cpu_register loaded)
{
	bool is_reversed = work->first != loaded && work->second.reg == loaded && !work->second.places &&
	                   !work->second.is_inverted && work->operation != OP_SUBTRACT;
	struct operand other = is_reversed ? (struct operand){work->first, .size = work->size} : work->second;
	change->kind = WRITE_OTHER;
	if ((work->first != loaded && !is_reversed) || other.reg == work->to || other.reg == loaded)
		return;
	change->kind = write_kind_of(work->operation);
	if (change->kind != WRITE_OTHER)
		change->operand = other;
	change->subtracts = work->operation == OP_SUBTRACT;
}

struct exclusive_change exclusive_change_of(struct memory *code, const struct instruction *store)
{
	enum cpu_register stored = store->access.data[0];
	struct exclusive_change change = {WRITE_COMPARE_AND_SWAP, {stored, .size = store->size}};
	struct sequence sequence;
	/* Only a comparison can lead from the load to a store that lies elsewhere. */
	if (!read_sequence(code, store, &sequence))
		return change;

	const struct instruction *load = &sequence.steps[sequence.count - 1];
	struct instruction after = *store;
	change.retries = next_is(code, &after, OP_BRANCH_ON_BITS) && after.first == store->to &&
	                 after.condition == CONDITION_NE && after.target + CPU_INSTRUCTION_SIZE == load->next;
	bool is_computed = false;
	for (size_t i = 0; i < sequence.count; i++) {
		if (instruction_flow(&sequence.steps[i]) == FLOW_BRANCH)
			return change;
		is_computed |= sequence.steps[i].written >> stored & 1;
	}
	change.kind = is_computed ? WRITE_OTHER : WRITE_SWAP;
	if (sequence.count == 2 && stored != NO_REGISTER && sequence.steps[0].to == stored)
		describe_work(&change, &sequence.steps[0], load->access.data[0]);
	return change;
}
