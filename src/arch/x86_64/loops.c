/* The shape of the loop that a running thread is in. */
#include "arch/arch.h"

#include "arch/x86_64/instruction.h"
#include "base/map.h"
#include "base/vector.h"

#define CLOSED_LOOP_INSTRUCTIONS_MAX 64
#define INSTRUCTIONS_AHEAD_MAX 1024

/* HotSpot keeps the current thread there, and loads the address to poll from it. */
#define OPERAND_THREAD 15

enum effect {
	EFFECT_NONE,
	EFFECT_ADDRESS, /* it computes an address, and does not go there */
	EFFECT_INTEGER,
	EFFECT_FLOATING_POINT,
	EFFECT_UNKNOWN, /* it may trap, fence or enter the kernel */
};

static enum effect effect_of(const struct instruction *instruction)
{
	int operation = instruction->reg & 7;
	if (instruction->locked)
		return EFFECT_UNKNOWN;
	switch (instruction->opcode) {
	case 0x90: /* nop, pause */
	case OPCODE_0F(0x1f):
		return EFFECT_NONE;
	case 0x8d: /* lea */
		return EFFECT_ADDRESS;
	case 0x00 ... 0x3d: /* arithmetic */
	case 0x63:
	case 0x69:
	case 0x6b:
	case 0x80 ... 0x85:
	case 0x88 ... 0x8b: /* mov */
	case 0xb0 ... 0xbf:
	case 0xc6 ... 0xc7:
	case 0xc0 ... 0xc1: /* shifts */
	case 0xd0 ... 0xd3:
	case OPCODE_0F(0x40)... OPCODE_0F(0x4f): /* cmov */
	case OPCODE_0F(0xaf):                    /* imul */
	case OPCODE_0F(0xb6)... OPCODE_0F(0xb7): /* movzx */
	case OPCODE_0F(0xbe)... OPCODE_0F(0xbf): /* movsx */
		return EFFECT_INTEGER;
	case 0xf6 ... 0xf7: /* all but the divisions */
		return operation < 6 ? EFFECT_INTEGER : EFFECT_UNKNOWN;
	case 0xfe ... 0xff: /* inc, dec */
		return operation < 2 ? EFFECT_INTEGER : EFFECT_UNKNOWN;
	case OPCODE_0F(0x10)... OPCODE_0F(0x17):
	case OPCODE_0F(0x28)... OPCODE_0F(0x2f):
	case OPCODE_0F(0x51)... OPCODE_0F(0x7f):
	case OPCODE_VECTOR:
		return EFFECT_FLOATING_POINT;
	default:
		return EFFECT_UNKNOWN;
	}
}

struct trace {
	struct closed_loop loop;
	bool has_variable;
	int64_t variable; /* its displacement */
};

static bool loads_poll_address(const struct instruction *instruction)
{
	return instruction->opcode == 0x8b && instruction->base == OPERAND_THREAD;
}

static bool add_access(struct trace *trace, const struct instruction *instruction)
{
	trace->loop.work = LOOP_CHANGES_ONE_VARIABLE;
	if (instruction->indexed)
		return false;
	/* With no base, it is a constant beside the code. */
	if (instruction->base == OPERAND_SP || instruction->base == OPERAND_NONE)
		return true;
	if (!TAKE(trace->has_variable, true))
		trace->variable = instruction->displacement;
	return trace->variable == instruction->displacement;
}

/* Returns false if the instruction does more than a closed loop may. */
static bool add_work(struct trace *trace, const struct instruction *instruction)
{
	enum effect effect = effect_of(instruction);
	if (effect == EFFECT_UNKNOWN)
		return false;
	if (effect == EFFECT_NONE || loads_poll_address(instruction))
		return true;
	if (effect != EFFECT_ADDRESS && instruction->rm == OPERAND_NONE)
		return add_access(trace, instruction);
	enum loop_work work =
		effect == EFFECT_FLOATING_POINT ? LOOP_CHANGES_ONE_VARIABLE : LOOP_CHANGES_REGISTERS;
	trace->loop.work = MAX(trace->loop.work, work);
	return true;
}

bool code_is_closed_loop(struct memory *code, uint64_t pc, struct closed_loop *ret)
{
	struct trace trace = {0};
	struct instruction instruction;
	uint64_t at = pc;
	for (int i = 0; i < CLOSED_LOOP_INSTRUCTIONS_MAX && instruction_read(code, at, &instruction); i++) {
		enum flow flow = instruction_flow(&instruction);
		if (flow == FLOW_POLL)
			trace.loop.poll = at;
		else if (flow == FLOW_JUMP)
			at += instruction.immediate;
		else if (flow != FLOW_ON || !add_work(&trace, &instruction))
			return false;
		at += instruction.length;
		if (at == pc) {
			*ret = trace.loop;
			return true;
		}
	}
	return false;
}

size_t code_stops_ahead(struct memory *code, const struct routine *routine, uint64_t pc, uint64_t *stops,
                        size_t stops_max)
{
	_cleanup_(vector_done) VECTOR(uint64_t) queue = {0};
	_cleanup_(map_done) struct map visited = {0};
	size_t count = 0;
	VECTOR_ADD(&queue, pc);
	for (size_t i = 0; i < MIN(queue.count, INSTRUCTIONS_AHEAD_MAX) && count < stops_max; i++) {
		uint64_t at = queue.items[i];
		struct instruction instruction;
		if (at < routine->start || at >= routine->end || map_get(&visited, at) ||
		    !instruction_read(code, at, &instruction))
			continue;
		map_put(&visited, at, &visited);

		uint64_t next = at + instruction.length;
		enum flow flow = instruction_flow(&instruction);
		if (flow == FLOW_POLL || flow == FLOW_CALL)
			stops[count++] = flow == FLOW_POLL ? at : next;
		if (flow == FLOW_BRANCH || flow == FLOW_JUMP)
			VECTOR_ADD(&queue, next + instruction.immediate);
		if (flow != FLOW_JUMP && flow != FLOW_COMPUTED_JUMP && flow != FLOW_RETURN)
			VECTOR_ADD(&queue, next);
	}
	return count;
}
