/* Follows generated code to its return. */
#include "arch/arch.h"

#include "arch/x86_64/instruction.h"
#include "base/map.h"
#include "base/vector.h"

#define INSTRUCTIONS_MAX 8192
#define SAVES_MAX 4

/* One way through the code. A register that is not known is 0. */
struct path {
	uint64_t pc, sp, fp;
	struct {
		uint64_t address, value;
	} saves[SAVES_MAX]; /* of the frame pointer, which the stack does not have yet */
	size_t save_count;
	uint64_t highest_push, highest_call;
};

struct search {
	struct memory *code, *stack;
	const struct routine *routine;
	VECTOR(struct path) branches;
	struct map visited;
	size_t instructions;
	struct path framed; /* at the call or poll with the least on the stack */
	bool lost_sp;
};

static uint64_t plus(uint64_t value, int64_t offset)
{
	return value ? value + offset : 0;
}

static uint64_t register_value(const struct path *path, enum cpu_register reg)
{
	if (reg == CPU_SP)
		return path->sp;
	return reg == CPU_FP ? path->fp : 0;
}

static uint64_t value_of(const struct path *path, const struct operand *operand)
{
	bool is_whole = operand->kind == OPERAND_REGISTER && operand->size == sizeof(uint64_t);
	return is_whole ? register_value(path, operand->reg) : 0;
}

static uint64_t address_of(const struct path *path, const struct operand *operand)
{
	if (operand->kind != OPERAND_MEMORY || operand->index != NO_REGISTER)
		return 0;
	return plus(register_value(path, operand->reg), operand->number);
}

static void assign(struct path *path, const struct operand *operand, uint64_t value)
{
	if (operand_is(operand, CPU_SP))
		path->sp = value;
	else if (operand_is(operand, CPU_FP))
		path->fp = value;
}

static uint64_t load_fp(const struct search *search, const struct path *path, uint64_t address)
{
	for (size_t i = path->save_count; i-- > 0;)
		if (path->saves[i].address == address)
			return path->saves[i].value;
	return memory_u64(search->stack, address);
}

static void store(struct path *path, uint64_t address, const struct operand *operand)
{
	if (!operand_is(operand, CPU_FP) || !address || path->save_count == SAVES_MAX)
		return;
	path->saves[path->save_count].address = address;
	path->saves[path->save_count++].value = path->fp;
}

static void push(struct path *path, const struct operand *operand)
{
	path->sp = plus(path->sp, -8);
	path->highest_push = MAX(path->highest_push, path->sp);
	store(path, path->sp, operand);
}

static void pop(const struct search *search, struct path *path, const struct operand *operand)
{
	uint64_t address = TAKE(path->sp, plus(path->sp, 8));
	assign(path, operand, operand_is(operand, CPU_FP) ? load_fp(search, path, address) : 0);
}

static void pop_fp(const struct search *search, struct path *path)
{
	pop(search, path, &(struct operand){OPERAND_REGISTER, .reg = CPU_FP});
}

static void track_registers(const struct search *search, struct path *path,
                            const struct instruction *instruction)
{
	const struct operand *to = &instruction->operands[0], *from = &instruction->operands[1];
	uint64_t old = from->kind == OPERAND_IMMEDIATE ? value_of(path, to) : 0;
	uint64_t source = address_of(path, from);
	switch (instruction->id) {
	case X86_INS_PUSH:
	case X86_INS_PUSHFQ:
		push(path, to);
		break;
	case X86_INS_POP:
	case X86_INS_POPFQ:
		pop(search, path, to);
		break;
	case X86_INS_LEAVE:
		path->sp = path->fp;
		pop_fp(search, path);
		break;
	case X86_INS_ADD:
		assign(path, to, plus(old, from->number));
		break;
	case X86_INS_SUB:
		assign(path, to, plus(old, -from->number));
		break;
	case X86_INS_AND:
		assign(path, to, old & from->number);
		break;
	case X86_INS_MOV:
		store(path, address_of(path, to), from);
		assign(path, to,
		       operand_is(to, CPU_FP) && source ? load_fp(search, path, source)
		                                        : value_of(path, from));
		break;
	case X86_INS_LEA:
		assign(path, to, source);
		break;
	case X86_INS_CALL:
	case X86_INS_RET:
		break;
	default:
		path->sp = instruction->written >> CPU_SP & 1 ? 0 : path->sp;
		path->fp = instruction->written >> CPU_FP & 1 ? 0 : path->fp;
	}
}

static bool within(const struct routine *routine, uint64_t pc)
{
	return pc >= routine->start && pc < routine->end;
}

/* Code may push an address of its own to return to. And after a call that never returns, the path has
 * strayed into whatever lies next, which may expect the frame to be gone. */
static bool is_at_return_address(const struct search *search, const struct path *path)
{
	return path->sp > path->highest_push &&
	       path->sp + 8 >= plus(path->highest_call, search->routine->frame_size);
}

/* Returns true if the path leaves the routine. */
static bool follow(struct search *search, struct path *path)
{
	const struct routine *routine = search->routine;
	struct instruction instruction;
	while (within(routine, path->pc) && !map_get(&search->visited, path->pc) &&
	       search->instructions++ < INSTRUCTIONS_MAX &&
	       instruction_read(search->code, path->pc, &instruction)) {
		map_put(&search->visited, path->pc, search);
		path->pc = instruction.next;
		track_registers(search, path, &instruction);
		search->lost_sp |= !path->sp;

		enum flow flow = instruction_flow(&instruction);
		if (flow == FLOW_CALL)
			path->highest_call = MAX(path->highest_call, path->sp);
		if ((flow == FLOW_CALL || flow == FLOW_POLL) && path->sp > search->framed.sp)
			search->framed = *path;
		if (flow == FLOW_BRANCH)
			VECTOR_ADD(&search->branches, *path)->pc = instruction.operands[0].number;
		if (flow == FLOW_JUMP)
			path->pc = instruction.operands[0].number;
		if (flow == FLOW_TRAP || (flow == FLOW_COMPUTED_JUMP && !routine->dispatches))
			return false;
		if (flow == FLOW_RETURN || flow == FLOW_COMPUTED_JUMP ||
		    (flow == FLOW_JUMP && !within(routine, path->pc)))
			return is_at_return_address(search, path);
	}
	return false;
}

bool lookahead_to_caller(struct memory *code, struct memory *stack, const struct routine *routine,
                         struct position *position)
{
	struct search search = {code, stack, routine};
	struct path path = {position->pc, position->sp, position->fp};
	bool found = follow(&search, &path);
	while (!found && search.branches.count) {
		path = search.branches.items[--search.branches.count];
		found = follow(&search, &path);
	}
	free(search.branches.items);
	map_done(&search.visited);

	/* An endless loop has no return, but it polls. */
	if (!found && search.framed.sp && !search.lost_sp && routine->frame_size) {
		path = search.framed;
		path.sp += routine->frame_size - 16;
		pop_fp(&search, &path);
		found = true;
	}
	if (!found || path.sp < position->sp)
		return false;
	*position = (struct position){memory_u64(stack, path.sp), path.sp + 8, path.fp};
	return true;
}
