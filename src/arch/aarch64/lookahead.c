/* Follows generated code to its return. */
#include "arch/arch.h"

#include "arch/aarch64/instruction.h"
#include "base/map.h"
#include "base/vector.h"

#define INSTRUCTIONS_MAX 8192
#define SAVES_MAX 8
#define WORD sizeof(uint64_t)

/* One way through the code. */
struct path {
	struct registers registers;
	struct save {
		uint64_t address, value; /* 0 if that is unknown */
	} saves[SAVES_MAX]; /* of the frame pointer and the link, which the stack does not have yet */
	size_t save_count;
	uint64_t highest_call;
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

static uint64_t value_in(const struct path *path, enum cpu_register reg)
{
	return reg == NO_REGISTER ? 0 : register_or_zero(&path->registers, reg);
}

static void assign(struct path *path, enum cpu_register reg, uint64_t value)
{
	if (reg != NO_REGISTER && value)
		register_set(&path->registers, reg, value);
}

static bool is_in_frame_record(enum cpu_register reg)
{
	return reg == CPU_FP || reg == CPU_LR;
}

static uint64_t load(const struct search *search, const struct path *path, uint64_t address)
{
	for (size_t i = path->save_count; i-- > 0;)
		if (path->saves[i].address == address)
			return path->saves[i].value;
	return memory_u64(search->stack, address);
}

static void track_access(const struct search *search, const struct path *before, struct path *path,
                         const struct instruction *instruction)
{
	const struct access *access = &instruction->access;
	uint64_t base = is_in_frame_record(access->base) || access->base == CPU_SP
	                        ? value_in(before, access->base)
	                        : 0;
	if (!base || !operand_is_number(&access->offset))
		return;
	if (access->write_back != WRITE_BACK_NONE)
		assign(path, access->base, base + access->offset.number);

	uint64_t address = access->write_back == WRITE_BACK_AFTER ? base : base + access->offset.number;
	for (unsigned i = 0; i < access->count && access->size == WORD; i++, address += WORD) {
		enum cpu_register data = access->data[i];
		if (instruction->operation == OP_LOAD && is_in_frame_record(data))
			assign(path, data, load(search, before, address));
		else if (instruction->operation == OP_STORE && is_in_frame_record(data) &&
		         path->save_count < SAVES_MAX)
			path->saves[path->save_count++] = (struct save){address, value_in(before, data)};
	}
}

/* A large frame's size is put in a register first, so plain numbers are followed too. */
static uint64_t result_of(const struct path *path, const struct instruction *instruction)
{
	const struct operand *operand = &instruction->second;
	bool is_plain = operand->size == WORD && !operand->places && !operand->is_inverted;
	if (!operand_is_number(operand) && !(is_plain && value_in(path, operand->reg)))
		return 0;
	uint64_t second =
		operand_is_number(operand) ? (uint64_t)operand->number : value_in(path, operand->reg);
	if (instruction->operation == OP_MOVE)
		return second;
	if (instruction->operation == OP_OR && instruction->first == NO_REGISTER)
		return second;

	uint64_t first = instruction->size == WORD ? value_in(path, instruction->first) : 0;
	if (first && instruction->operation == OP_ADD)
		return first + second;
	if (first && instruction->operation == OP_SUBTRACT)
		return first - second;
	return instruction->operation == OP_AND ? first & second : 0;
}

static void track_registers(const struct search *search, struct path *path,
                            const struct instruction *instruction)
{
	const struct path before = *path;
	path->registers.known &= ~instruction->written;
	if (instruction->access.count)
		track_access(search, &before, path, instruction);
	else
		assign(path, instruction->to, result_of(&before, instruction));
	register_set(&path->registers, CPU_PC, instruction->next);
}

static bool within(const struct routine *routine, uint64_t pc)
{
	return pc >= routine->start && pc < routine->end;
}

/* After a call that never returns, the path has strayed into whatever lies next. */
static bool is_at_return(const struct search *search, const struct path *path)
{
	uint64_t sp = value_in(path, CPU_SP);
	return sp && value_in(path, CPU_LR) &&
	       (!path->highest_call || sp >= path->highest_call + search->routine->frame_size);
}

/* Returns true if the path leaves the routine. */
static bool follow(struct search *search, struct path *path)
{
	const struct routine *routine = search->routine;
	uint64_t *pc = &path->registers.value[CPU_PC];
	struct instruction instruction;
	while (within(routine, *pc) && !map_get(&search->visited, *pc) &&
	       search->instructions++ < INSTRUCTIONS_MAX &&
	       instruction_read(search->code, *pc, &instruction)) {
		map_put(&search->visited, *pc, search);
		track_registers(search, path, &instruction);
		uint64_t sp = value_in(path, CPU_SP);
		search->lost_sp |= !sp;

		enum flow flow = instruction_flow(&instruction);
		if (flow == FLOW_CALL)
			path->highest_call = MAX(path->highest_call, sp);
		if ((flow == FLOW_CALL || flow == FLOW_POLL) && sp > value_in(&search->framed, CPU_SP))
			search->framed = *path;
		if (flow == FLOW_BRANCH)
			VECTOR_ADD(&search->branches, *path)->registers.value[CPU_PC] = instruction.target;
		if (flow == FLOW_JUMP)
			*pc = instruction.target;
		if (flow == FLOW_TRAP || (flow == FLOW_COMPUTED_JUMP && !routine->dispatches) ||
		    (flow == FLOW_RETURN && instruction.first != CPU_LR))
			return false;
		if (flow == FLOW_RETURN || flow == FLOW_COMPUTED_JUMP ||
		    (flow == FLOW_JUMP && !within(routine, *pc)))
			return is_at_return(search, path);
	}
	return false;
}

bool lookahead_to_caller(struct memory *code, struct memory *stack, const struct routine *routine,
                         struct position *position)
{
	struct search search = {code, stack, routine};
	struct path path = {registers_at(position->pc, position->sp)};
	assign(&path, CPU_FP, position->fp);
	assign(&path, CPU_LR, position->link);
	bool found = follow(&search, &path);
	while (!found && search.branches.count) {
		path = search.branches.items[--search.branches.count];
		found = follow(&search, &path);
	}
	free(search.branches.items);
	map_done(&search.visited);

	struct position caller = {value_in(&path, CPU_LR), value_in(&path, CPU_SP), value_in(&path, CPU_FP)};
	/* An endless loop has no return, but it polls. HotSpot keeps the frame's record at its top. */
	if (!found && search.framed.registers.known && !search.lost_sp && routine->frame_size) {
		caller.sp = value_in(&search.framed, CPU_SP) + routine->frame_size;
		caller.pc = load(&search, &search.framed, caller.sp - WORD);
		caller.fp = load(&search, &search.framed, caller.sp - 2 * WORD);
		found = true;
	}
	if (!found || caller.sp < position->sp)
		return false;
	caller.pc = cpu_plain_address(caller.pc);
	*position = caller;
	return true;
}
