#include "stack/sequel.h"

#include "arch/x86_64/instruction.h"
#include "base/text.h"

#define WORD sizeof(uint64_t)
#define STEPS_MAX 2048

struct search {
	struct snapshot *snapshot;
	struct return_slots slots;
	VECTOR(struct position) reached; /* those whose turn has not come are last */
};

static void reach(struct search *search, struct position position, uint64_t pc)
{
	position.pc = pc;
	FOREACH (known, search->reached)
		if (known->pc == pc && known->sp == position.sp && known->fp == position.fp)
			return;
	VECTOR_ADD(&search->reached, position);
}

/* What the instruction puts into its first operand, if that is an address on the stack; else 0. */
static uint64_t stack_address(const struct instruction *instruction, const struct position *at)
{
	const struct operand *to = &instruction->operands[0], *from = &instruction->operands[1];
	if (to->kind != OPERAND_REGISTER || to->size != WORD)
		return 0;
	if (to->reg == CPU_SP && from->kind == OPERAND_IMMEDIATE && instruction->id == X86_INS_ADD)
		return at->sp + from->number;
	if (to->reg == CPU_SP && from->kind == OPERAND_IMMEDIATE && instruction->id == X86_INS_SUB)
		return at->sp - from->number;

	uint64_t base = from->reg == CPU_SP ? at->sp : 0;
	if (from->reg == CPU_FP)
		base = at->fp;
	if (instruction->id == X86_INS_MOV && from->kind == OPERAND_REGISTER)
		return base;
	return base && instruction->id == X86_INS_LEA && from->index == NO_REGISTER ? base + from->number : 0;
}

/* A pointer that cannot be followed, as after alloca or a switch of stacks, becomes 0. */
static struct position after(const struct instruction *instruction, const struct position *at)
{
	const struct operand *first = &instruction->operands[0];
	struct position next = *at;
	if (instruction->written & 1U << CPU_FP)
		next.fp = operand_is(first, CPU_FP) ? stack_address(instruction, at) : 0;

	if (instruction->id == X86_INS_PUSH)
		next.sp -= WORD;
	else if (instruction->id == X86_INS_POP && !operand_is(first, CPU_SP))
		next.sp += WORD;
	else if (instruction->id == X86_INS_LEAVE)
		next = (struct position){.sp = at->fp ? at->fp + WORD : 0};
	else if (instruction->written & 1U << CPU_SP)
		next.sp = operand_is(first, CPU_SP) ? stack_address(instruction, at) : 0;
	return next;
}

/* These enter the kernel only for a futex, and run none of their caller's code. */
static bool is_lock_function(struct snapshot *snapshot, uint64_t address)
{
	struct symbol symbol = modules_symbol_at(&snapshot->modules, address);
	return symbol.name && symbol.address == address &&
	       starts_with_any(symbol.name + strspn(symbol.name, "_"),
	                       STRINGS("pthread_mutex_", "pthread_rwlock_", "cxa_guard_"));
}

static enum sequel step(struct search *search, struct position at)
{
	struct memory *code = &search->snapshot->target->stable.memory;
	struct instruction instruction;
	if (!at.sp || !instruction_read(code, at.pc, &instruction) || instruction.id == X86_INS_SYSCALL ||
	    instruction.id == X86_INS_SYSENTER)
		return SEQUEL_UNSURE;

	const struct operand *target = &instruction.operands[0];
	enum sequel on_return = at.sp == search->slots.own ? SEQUEL_MAY_RETURN : SEQUEL_UNSURE;
	switch (instruction_flow(&instruction)) {
	case FLOW_CALL:
		return at.sp - WORD == search->slots.callee ? SEQUEL_OVERWRITES : SEQUEL_UNSURE;
	case FLOW_RETURN:
		return on_return;
	case FLOW_TRAP:
		return SEQUEL_UNSURE;
	case FLOW_COMPUTED_JUMP: {
		/* Only a jump through the linkage table is known to keep its target. */
		uint64_t slot = operand_fixed_address(target);
		return slot && is_lock_function(search->snapshot, memory_u64(code, slot)) ? on_return
		                                                                          : SEQUEL_UNSURE;
	}
	case FLOW_JUMP:
		reach(search, at, target->number);
		break;
	case FLOW_BRANCH:
		reach(search, at, target->number);
		reach(search, at, instruction.next);
		break;
	case FLOW_ON:
	case FLOW_POLL:
		reach(search, after(&instruction, &at), instruction.next);
		break;
	}
	return SEQUEL_OVERWRITES;
}

static enum sequel follow(struct snapshot *snapshot, struct position start, struct return_slots slots)
{
	struct search search = {snapshot, slots};
	enum sequel worst = SEQUEL_OVERWRITES;
	reach(&search, start, start.pc);
	for (size_t i = 0; i < search.reached.count && worst != SEQUEL_UNSURE; i++) {
		enum sequel sequel = i < STEPS_MAX ? step(&search, search.reached.items[i]) : SEQUEL_UNSURE;
		worst = MAX(worst, sequel);
	}
	free(search.reached.items);
	return worst;
}

enum sequel sequel_of_call(struct snapshot *snapshot, uint64_t return_address, struct return_slots slots)
{
	/* A function that has a frame pointer keeps it there. */
	return follow(snapshot, (struct position){return_address, slots.callee + WORD, slots.own - WORD},
	              slots);
}

enum sequel sequel_of_entry(struct snapshot *snapshot, uint64_t entry, struct return_slots slots)
{
	return follow(snapshot, (struct position){entry, slots.own}, slots);
}
