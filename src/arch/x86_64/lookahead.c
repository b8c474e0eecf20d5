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

static uint64_t value_of(const struct path *path, int operand)
{
	if (operand == OPERAND_SP)
		return path->sp;
	return operand == OPERAND_FP ? path->fp : 0;
}

static void assign(struct path *path, int operand, uint64_t value)
{
	if (operand == OPERAND_SP)
		path->sp = value;
	else if (operand == OPERAND_FP)
		path->fp = value;
}

static uint64_t load_fp(const struct search *search, const struct path *path, uint64_t address)
{
	for (size_t i = path->save_count; i-- > 0;)
		if (path->saves[i].address == address)
			return path->saves[i].value;
	return memory_u64(search->stack, address);
}

static void store(struct path *path, uint64_t address, int operand)
{
	if (operand != OPERAND_FP || !address || path->save_count == SAVES_MAX)
		return;
	path->saves[path->save_count].address = address;
	path->saves[path->save_count++].value = path->fp;
}

static void push(struct path *path, int operand)
{
	path->sp = plus(path->sp, -8);
	path->highest_push = MAX(path->highest_push, path->sp);
	store(path, path->sp, operand);
}

static void pop(const struct search *search, struct path *path, int operand)
{
	uint64_t address = TAKE(path->sp, plus(path->sp, 8));
	assign(path, operand, operand == OPERAND_FP ? load_fp(search, path, address) : 0);
}

static void calculate(struct path *path, const struct instruction *instruction)
{
	enum {
		ADD = 0,
		AND = 4,
		SUBTRACT = 5,
		COMPARISON = 7
	};
	int operation = instruction->reg & 7;
	uint64_t value = instruction->wide ? value_of(path, instruction->rm) : 0;
	if (operation == ADD)
		assign(path, instruction->rm, plus(value, instruction->immediate));
	else if (operation == SUBTRACT)
		assign(path, instruction->rm, plus(value, -instruction->immediate));
	else if (operation == AND)
		assign(path, instruction->rm, value & instruction->immediate);
	else if (operation != COMPARISON)
		assign(path, instruction->rm, 0);
}

static void track_registers(const struct search *search, struct path *path,
                            const struct instruction *instruction)
{
	int reg = instruction->reg, rm = instruction->rm;
	uint64_t address = plus(value_of(path, instruction->base), instruction->displacement);
	switch (instruction->opcode) {
	case 0x50 ... 0x57:
		push(path, rm);
		break;
	case 0x68:
	case 0x6a:
	case 0x9c:
		push(path, OPERAND_NONE);
		break;
	case 0xff:
		if ((reg & 7) == 6)
			push(path, rm);
		break;
	case 0x58 ... 0x5f:
	case 0x8f:
		pop(search, path, rm);
		break;
	case 0x9d:
		pop(search, path, OPERAND_NONE);
		break;
	case 0xc9: /* leave */
		path->sp = path->fp;
		pop(search, path, OPERAND_FP);
		break;
	case 0x81:
	case 0x83:
		calculate(path, instruction);
		break;
	case 0x89: /* mov from reg */
		store(path, address, reg);
		assign(path, rm, value_of(path, reg));
		break;
	case 0x8b: /* mov to reg */
		assign(path, reg,
		       reg == OPERAND_FP && address ? load_fp(search, path, address) : value_of(path, rm));
		break;
	case 0x8d: /* lea */
		assign(path, reg, address);
		break;
	case 0x87: /* xchg */
		assign(path, reg, 0);
		assign(path, rm, 0);
		break;
	case 0x00 ... 0x37: /* arithmetic, in which bit 1 gives the direction */
		if (reg != OPERAND_NONE && instruction->opcode & 1)
			assign(path, instruction->opcode & 2 ? reg : rm, 0);
		break;
	default:
		break;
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
		path->pc += instruction.length;
		track_registers(search, path, &instruction);
		search->lost_sp |= !path->sp;

		enum flow flow = instruction_flow(&instruction);
		if (flow == FLOW_CALL)
			path->highest_call = MAX(path->highest_call, path->sp);
		if ((flow == FLOW_CALL || flow == FLOW_POLL) && path->sp > search->framed.sp)
			search->framed = *path;
		if (flow == FLOW_BRANCH)
			VECTOR_ADD(&search->branches, *path)->pc += instruction.immediate;
		if (flow == FLOW_JUMP)
			path->pc += instruction.immediate;
		if (flow == FLOW_COMPUTED_JUMP && !routine->dispatches)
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
		pop(&search, &path, OPERAND_FP);
		found = true;
	}
	if (!found || path.sp < position->sp)
		return false;
	*position = (struct position){memory_u64(stack, path.sp), path.sp + 8, path.fp};
	return true;
}
