/* The shape of the loop that a running thread is in. */
#include "arch/arch.h"

#include "arch/x86_64/instruction.h"
#include "base/map.h"
#include "base/vector.h"

#define CLOSED_LOOP_INSTRUCTIONS_MAX 64
#define INSTRUCTIONS_AHEAD_MAX 1024

/* HotSpot keeps the current thread there, and loads the address to poll from it. */
#define THREAD_REGISTER CPU_R15

enum effect {
	EFFECT_NONE,
	EFFECT_ADDRESS, /* it computes an address, and does not go there */
	EFFECT_INTEGER,
	EFFECT_FLOATING_POINT,
	EFFECT_UNKNOWN, /* it may trap, fence or enter the kernel */
};

static const x86_insn integer_work[] = {
	X86_INS_ADD,   X86_INS_ADC,    X86_INS_SUB,   X86_INS_SBB,    X86_INS_AND,    X86_INS_OR,
	X86_INS_XOR,   X86_INS_CMP,    X86_INS_TEST,  X86_INS_INC,    X86_INS_DEC,    X86_INS_NEG,
	X86_INS_NOT,   X86_INS_MUL,    X86_INS_IMUL,  X86_INS_SHL,    X86_INS_SHR,    X86_INS_SAR,
	X86_INS_SAL,   X86_INS_ROL,    X86_INS_ROR,   X86_INS_MOV,    X86_INS_MOVABS, X86_INS_MOVZX,
	X86_INS_MOVSX, X86_INS_MOVSXD, X86_INS_CMOVA, X86_INS_CMOVAE, X86_INS_CMOVB,  X86_INS_CMOVBE,
	X86_INS_CMOVE, X86_INS_CMOVNE, X86_INS_CMOVG, X86_INS_CMOVGE, X86_INS_CMOVL,  X86_INS_CMOVLE,
	X86_INS_CMOVS, X86_INS_CMOVNS, X86_INS_CMOVP, X86_INS_CMOVNP,
};

static enum effect effect_of(const struct instruction *instruction)
{
	if (instruction->is_locked || instruction->id == X86_INS_INVALID)
		return EFFECT_UNKNOWN;
	if (instruction->id == X86_INS_NOP || instruction->id == X86_INS_PAUSE)
		return EFFECT_NONE;
	if (instruction->id == X86_INS_LEA)
		return EFFECT_ADDRESS;
	for (size_t i = 0; i < ELEMENTS(integer_work); i++)
		if (instruction->id == integer_work[i])
			return EFFECT_INTEGER;
	return instruction->is_vector ? EFFECT_FLOATING_POINT : EFFECT_UNKNOWN;
}

struct trace {
	struct closed_loop loop;
	bool has_variable;
	int64_t variable; /* its displacement */
};

static bool loads_poll_address(const struct instruction *instruction)
{
	const struct operand *from = &instruction->operands[1];
	return instruction->id == X86_INS_MOV && from->kind == OPERAND_MEMORY &&
	       from->reg == THREAD_REGISTER && from->index == NO_REGISTER;
}

static bool add_access(struct trace *trace, const struct operand *memory)
{
	trace->loop.work = LOOP_CHANGES_ONE_VARIABLE;
	if (memory->index != NO_REGISTER)
		return false;
	/* With no base, it is a constant beside the code. */
	if (memory->reg == CPU_SP || memory->reg == NO_REGISTER)
		return true;
	if (!TAKE(trace->has_variable, true))
		trace->variable = memory->number;
	return trace->variable == memory->number;
}

/* Returns false if the instruction does more than a closed loop may. */
static bool add_work(struct trace *trace, const struct instruction *instruction)
{
	enum effect effect = effect_of(instruction);
	if (effect == EFFECT_UNKNOWN)
		return false;
	if (effect == EFFECT_NONE || loads_poll_address(instruction))
		return true;
	if (effect != EFFECT_ADDRESS && instruction_memory_operand(instruction))
		return add_access(trace, instruction_memory_operand(instruction));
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
		else if (flow != FLOW_JUMP && (flow != FLOW_ON || !add_work(&trace, &instruction)))
			return false;
		at = flow == FLOW_JUMP ? (uint64_t)instruction.operands[0].number : instruction.next;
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

		enum flow flow = instruction_flow(&instruction);
		if (flow == FLOW_POLL || flow == FLOW_CALL)
			stops[count++] = flow == FLOW_POLL ? at : instruction.next;
		if (flow == FLOW_BRANCH || flow == FLOW_JUMP)
			VECTOR_ADD(&queue, instruction.operands[0].number);
		if (flow != FLOW_JUMP && flow != FLOW_COMPUTED_JUMP && flow != FLOW_RETURN &&
		    flow != FLOW_TRAP)
			VECTOR_ADD(&queue, instruction.next);
	}
	return count;
}
