/* Carries out on paper the instructions that move pointers and take locks. Any other makes what it writes
 * unknown. */
#include "arch/step.h"

#include "arch/aarch64/atomics.h"
#include "arch/aarch64/flags.h"
#include "base/hash.h"

#define WORD sizeof(uint64_t)

/* One instruction that is being carried out. */
struct run {
	struct emulation *cpu;
	const struct surroundings *around;
	struct instruction instruction;
	struct step step;
	unsigned unknowns; /* how many it has made */
};

static struct value unknown(struct run *run)
{
	return value_unknown(hash_number(run->around->seed, run->cpu->pc) + ++run->unknowns);
}

static bool is_known(struct value value)
{
	return value_is_known(value, WORD);
}

/* That many of its low bytes, as a whole value. */
static struct value extended(struct run *run, struct value value, unsigned size, bool is_signed)
{
	if (value_is_known(value, size))
		return value_derived(is_signed ? (uint64_t)sign_extend(value.number, size)
		                               : low_bytes(value.number, size),
		                     value, value);
	return size == WORD && value.width == WORD ? value : unknown(run);
}

static struct value get(struct run *run, enum cpu_register reg, unsigned size)
{
	return reg == NO_REGISTER ? value_of_number(0) : extended(run, run->cpu->registers[reg], size, false);
}

static struct value get_first(struct run *run)
{
	return get(run, run->instruction.first, run->instruction.size);
}

static void set(struct run *run, enum cpu_register reg, struct value value)
{
	if (reg != NO_REGISTER)
		run->cpu->registers[reg] = extended(run, value, run->instruction.size, false);
}

/* ---- Integer work ---- */

static struct value compute(struct run *run, enum arithmetic operation, struct value a, struct value b,
                            unsigned size)
{
	if (is_known(a) && is_known(b))
		return value_derived(calculate(operation, a.number, b.number, size).result, a, b);
	if (size == WORD && operation == ARITHMETIC_ADD && (is_known(a) || is_known(b)))
		return is_known(b) ? value_plus(a, b.number) : value_plus(b, a.number);
	if (size == WORD && operation == ARITHMETIC_SUBTRACT && is_known(b))
		return value_plus(a, -b.number);
	return unknown(run);
}

static struct value flags_of(struct run *run, enum arithmetic operation, struct value a, struct value b)
{
	if (!is_known(a) || !is_known(b))
		return unknown(run);
	return value_derived(calculate_with_carry(operation, a.number, b.number, run->instruction.size).flags,
	                     a, b);
}

static struct value inverted(struct run *run, struct value value)
{
	return compute(run, ARITHMETIC_XOR, value, value_of_number(UINT64_MAX), WORD);
}

static struct value shifted(struct run *run, struct value value, enum shift shift, struct value places,
                            unsigned size)
{
	static const enum arithmetic operations[] = {
		[SHIFT_LEFT] = ARITHMETIC_SHIFT_LEFT,
		[SHIFT_RIGHT] = ARITHMETIC_SHIFT_RIGHT,
		[SHIFT_RIGHT_SIGNED] = ARITHMETIC_SHIFT_RIGHT_SIGNED,
		[SHIFT_ROTATE] = ARITHMETIC_ROTATE_RIGHT,
	};
	return compute(run, operations[shift], value, places, size);
}

static struct value get_operand(struct run *run, const struct operand *operand, unsigned size)
{
	if (operand_is_number(operand))
		return value_of_number(operand->number);
	struct value value =
		extended(run, run->cpu->registers[operand->reg], operand->size, operand->is_signed);
	if (operand->places)
		value = shifted(run, value, operand->shift, value_of_number(operand->places), size);
	return value_plus(operand->is_inverted ? inverted(run, value) : value, operand->number);
}

static struct value get_second(struct run *run)
{
	return get_operand(run, &run->instruction.second, run->instruction.size);
}

static void update(struct run *run, enum arithmetic operation)
{
	struct value a = get_first(run), b = get_second(run);
	if (run->instruction.changes_flags)
		run->cpu->flags = flags_of(run, operation, a, b);
	set(run, run->instruction.to, compute(run, operation, a, b, run->instruction.size));
}

static void move_field(struct run *run, struct value from, struct bit_field field)
{
	const struct instruction *instruction = &run->instruction;
	struct value rest =
		field.keeps_rest ? get(run, instruction->to, instruction->size) : value_of_number(0);
	uint64_t mask = UINT64_MAX >> (64 - field.width), bits = from.number >> field.from & mask;
	if (field.is_signed && bits >> (field.width - 1))
		bits |= ~mask;
	uint64_t result = (rest.number & ~(mask << field.to)) | bits << field.to;
	set(run, instruction->to,
	    is_known(from) && is_known(rest) ? value_derived(result, from, rest) : unknown(run));
}

static void multiply(struct run *run, enum arithmetic operation)
{
	const struct instruction *instruction = &run->instruction;
	struct operand first = instruction->second;
	first.reg = instruction->first;
	struct value a = get_operand(run, &first, instruction->size), b = get_second(run);
	struct value product =
		is_known(a) && is_known(b) ? value_derived(a.number * b.number, a, b) : unknown(run);
	struct value third = get(run, instruction->third, instruction->size);
	set(run, instruction->to, compute(run, operation, third, product, instruction->size));
}

static struct value condition_under(struct run *run, struct value flags)
{
	if (!is_known(flags))
		return unknown(run);
	return value_derived(condition_holds(run->instruction.condition, flags.number), flags, flags);
}

static void select_by_flags(struct run *run)
{
	const struct instruction *instruction = &run->instruction;
	struct value condition = condition_under(run, run->cpu->flags);
	struct value choice = condition.number ? get_first(run) : get_second(run);
	choice.source = choice.source ?: condition.source;
	/* A choice that another thread can change must not pass for certain. cset only spells the condition
	 * out. */
	bool is_cset = instruction->first == NO_REGISTER && operand_is_number(&instruction->second);
	set(run, instruction->to, condition.symbol || (condition.source && !is_cset) ? unknown(run) : choice);
}

static void compare_if(struct run *run, enum arithmetic operation)
{
	struct value condition = condition_under(run, run->cpu->flags), a = get_first(run),
		     b = get_second(run);
	struct value flags = condition.number
	                             ? flags_of(run, operation, a, b)
	                             : value_of_number(flags_of_nzcv(run->instruction.flags_otherwise));
	/* A value names one variable that it depends on, so a second one would go unnoticed. */
	uint64_t source = a.source ?: b.source;
	bool has_two_sources = source && condition.source && source != condition.source;
	run->cpu->flags = is_known(condition) && is_known(flags) && !has_two_sources
	                          ? value_derived(flags.number, flags, condition)
	                          : unknown(run);
}

/* ---- Memory ---- */

static struct value load(struct run *run, struct value address, bool is_signed)
{
	unsigned size = run->instruction.access.size;
	struct value value = emulation_read(run->cpu, run->around, address, size);
	return value.width && size <= WORD ? extended(run, value, size, is_signed) : unknown(run);
}

/* Moves the base on, if the instruction does. */
static struct value take_address(struct run *run)
{
	const struct access *access = &run->instruction.access;
	struct value base = get(run, access->base, WORD);
	struct value sum = compute(run, ARITHMETIC_ADD, base, get_operand(run, &access->offset, WORD), WORD);
	if (access->write_back)
		run->cpu->registers[access->base] = sum;
	return access->write_back == WRITE_BACK_AFTER ? base : sum;
}

static void load_registers(struct run *run)
{
	const struct access *access = &run->instruction.access;
	struct value address = take_address(run);
	for (uint64_t i = 0; i < access->count && !access->is_vector; i++)
		set(run, access->data[i],
		    load(run, value_plus(address, i * access->size), access->is_signed));
	run->cpu->is_in_atomic |= access->is_exclusive;
}

static struct value get_data(struct run *run, unsigned which)
{
	const struct access *access = &run->instruction.access;
	return access->is_vector || access->size > WORD ? unknown(run)
	                                                : get(run, access->data[which], access->size);
}

static void store_registers(struct run *run)
{
	const struct access *access = &run->instruction.access;
	struct value data[] = {get_data(run, 0), get_data(run, 1)}, address = take_address(run);
	struct write whole = {access->count == 1 ? WRITE_STORE : WRITE_OTHER,
	                      .size = access->count * access->size, address, data[0]};
	for (uint64_t i = 0; i < MIN(access->count, ELEMENTS(data)); i++) {
		struct write part = {.size = access->size, value_plus(address, i * access->size)};
		emulation_write(run->cpu, run->around, &part, load(run, part.address, false), data[i]);
		whole.may_change |= part.may_change;
	}
	if (access->base != CPU_SP || !access->write_back)
		run->step.write = whole;
}

/* It is taken to succeed, so that it and its loop come to one change, as on a CPU that has an instruction for
 * it. */
static void store_exclusively(struct run *run)
{
	struct instruction *instruction = &run->instruction;
	struct exclusive_change change = exclusive_change_of(run->around->code, instruction);
	/* A thread that was caught after the load has been interrupted, and starts again. */
	if (change.retries && !run->cpu->is_in_atomic) {
		set(run, instruction->to, value_of_number(1));
		return;
	}
	struct value operand = get_operand(run, &change.operand, instruction->size);
	if (change.subtracts)
		operand = compute(run, ARITHMETIC_SUBTRACT, value_of_number(0), operand, WORD);
	store_registers(run);
	run->step.write.is_atomic = true;
	if (instruction->access.count == 1) {
		run->step.write.kind = change.kind;
		run->step.write.operand = operand;
	}
	set(run, instruction->to, value_of_number(0));
	run->cpu->is_in_atomic = false;
	if (change.retries)
		instruction->next += CPU_INSTRUCTION_SIZE;
}

static void spoil(struct run *run, uint64_t registers)
{
	for (enum cpu_register i = 0; i < CPU_REGISTERS; i++)
		if (registers >> i & 1)
			run->cpu->registers[i] = unknown(run);
}

/* What the change leaves in memory. */
static struct value result_of(struct run *run, const struct write *write, struct value old)
{
	struct value expected;
	switch (write->kind) {
	case WRITE_SWAP:
		return write->operand;
	case WRITE_COMPARE_AND_SWAP:
		expected = get(run, run->instruction.to, write->size);
		if (!is_known(old) || !is_known(expected))
			return unknown(run);
		return old.number == expected.number ? write->operand : old;
	case WRITE_ADD:
		return compute(run, ARITHMETIC_ADD, old, write->operand, write->size);
	case WRITE_SET_BITS:
		return compute(run, ARITHMETIC_OR, old, write->operand, write->size);
	case WRITE_CLEAR_BITS:
		return compute(run, ARITHMETIC_AND, old, write->operand, write->size);
	default:
		return unknown(run);
	}
}

static void change_atomically(struct run *run, enum write_kind kind)
{
	struct write *write = &run->step.write;
	*write =
		(struct write){kind, true, run->instruction.access.size, take_address(run), get_data(run, 0)};
	if (kind == WRITE_CLEAR_BITS)
		write->operand = inverted(run, write->operand);
	struct value old = load(run, write->address, false);
	emulation_write(run->cpu, run->around, write, old, result_of(run, write, old));
	spoil(run, run->instruction.written);
	if (kind != WRITE_OTHER)
		set(run, run->instruction.to, old);
}

/* ---- One step ---- */

static void run_unknown(struct run *run)
{
	const struct instruction *instruction = &run->instruction;
	spoil(run, instruction->written);
	if (instruction->changes_flags)
		run->cpu->flags = unknown(run);
	if (instruction->operation == OP_UNKNOWN && instruction->to == NO_REGISTER)
		run->step.write = (struct write){WRITE_OTHER, false, WORD, unknown(run), unknown(run), true};
	if (instruction->operation == OP_SYSTEM_CALL)
		run->step.kind = STEP_SYSTEM_CALL;
}

static void run_plain(struct run *run)
{
	static const enum arithmetic arithmetic_of[] = {
		[OP_ADD] = ARITHMETIC_ADD,
		[OP_SUBTRACT] = ARITHMETIC_SUBTRACT,
		[OP_AND] = ARITHMETIC_AND,
		[OP_OR] = ARITHMETIC_OR,
		[OP_XOR] = ARITHMETIC_XOR,
		[OP_MULTIPLY_ADD] = ARITHMETIC_ADD,
		[OP_MULTIPLY_SUBTRACT] = ARITHMETIC_SUBTRACT,
		[OP_COMPARE_IF] = ARITHMETIC_SUBTRACT,
		[OP_COMPARE_NEGATIVE_IF] = ARITHMETIC_ADD,
	};
	static const enum write_kind write_kind_of[] = {
		[OP_SWAP] = WRITE_SWAP,           [OP_COMPARE_AND_SWAP] = WRITE_COMPARE_AND_SWAP,
		[OP_ATOMIC_ADD] = WRITE_ADD,      [OP_ATOMIC_CLEAR] = WRITE_CLEAR_BITS,
		[OP_ATOMIC_SET] = WRITE_SET_BITS, [OP_ATOMIC_OTHER] = WRITE_OTHER,
	};
	const struct instruction *instruction = &run->instruction;
	const struct operand *second = &instruction->second;
	switch (instruction->operation) {
	case OP_MOVE:
		set(run, instruction->to, get_second(run));
		break;
	case OP_MOVE_PART:
		move_field(run, get_second(run),
		           (struct bit_field){0, second->places, 16, .keeps_rest = true});
		break;
	case OP_ADD ... OP_XOR:
		update(run, arithmetic_of[instruction->operation]);
		break;
	case OP_SHIFT:
		set(run, instruction->to,
		    shifted(run, get_first(run), second->shift, get_second(run), instruction->size));
		break;
	case OP_MULTIPLY_ADD:
	case OP_MULTIPLY_SUBTRACT:
		multiply(run, arithmetic_of[instruction->operation]);
		break;
	case OP_BIT_FIELD:
		move_field(run, get_first(run), instruction->field);
		break;
	case OP_SELECT:
		select_by_flags(run);
		break;
	case OP_COMPARE_IF:
	case OP_COMPARE_NEGATIVE_IF:
		compare_if(run, arithmetic_of[instruction->operation]);
		break;
	case OP_LOAD:
		load_registers(run);
		break;
	case OP_STORE:
		if (instruction->access.is_exclusive)
			store_exclusively(run);
		else
			store_registers(run);
		break;
	case OP_SWAP ... OP_ATOMIC_OTHER:
		change_atomically(run, write_kind_of[instruction->operation]);
		break;
	default:
		run_unknown(run);
	}
}

static void transfer(struct run *run, enum step_kind kind)
{
	struct step *step = &run->step;
	enum operation operation = run->instruction.operation;
	step->kind = kind;
	step->is_computed = operation == OP_COMPUTED_JUMP || operation == OP_COMPUTED_CALL;
	step->target = step->is_computed ? get_first(run) : value_of_number(run->instruction.target);
	if (is_known(step->target))
		step->target.number = cpu_plain_address(step->target.number);
	spoil(run, run->instruction.written);
}

static void branch(struct run *run)
{
	struct value flags = run->cpu->flags;
	if (run->instruction.operation == OP_BRANCH_ON_BITS)
		flags = flags_of(run, ARITHMETIC_AND, get_first(run), get_second(run));
	transfer(run, STEP_BRANCH);
	run->step.condition = condition_under(run, flags);
}

/* A call of an atomic helper counts as the helper's one instruction. Returns false for any other call. */
static bool run_atomic_helper(struct run *run)
{
	/* Its loop for older CPUs changes the flags and x15 to x17. */
	const uint64_t scratch = UINT64_C(7) << (CPU_X0 + 15) | run->instruction.written;
	struct instruction change;
	if (!run->instruction.target ||
	    !atomic_helper_at(run->around->code, run->instruction.target, &change))
		return false;
	change.next = run->instruction.next;
	run->instruction = change;
	run_plain(run);
	spoil(run, scratch);
	run->cpu->flags = unknown(run);
	return true;
}

struct step emulation_step(struct emulation *cpu, const struct surroundings *around)
{
	struct run run = {cpu, around};
	if (!instruction_read(around->code, cpu->pc, &run.instruction))
		return (struct step){STEP_UNKNOWN};
	switch (instruction_flow(&run.instruction)) {
	case FLOW_ON:
	case FLOW_POLL:
		run_plain(&run);
		break;
	case FLOW_BRANCH:
		if (run.instruction.first != CPU_X16 || !atomic_helper_branches_at(around->code, cpu->pc))
			branch(&run);
		break;
	case FLOW_JUMP:
	case FLOW_COMPUTED_JUMP:
		if (run_atomic_helper(&run))
			run.step.kind = STEP_RETURN;
		else
			transfer(&run, STEP_JUMP);
		break;
	case FLOW_CALL:
		if (!run_atomic_helper(&run))
			transfer(&run, STEP_CALL);
		break;
	case FLOW_RETURN:
		run.step.kind = STEP_RETURN;
		break;
	case FLOW_TRAP:
		run.step.kind = STEP_TRAP;
		break;
	}
	cpu->pc = run.instruction.next;
	return run.step;
}

void emulation_enter_call(struct emulation *cpu, const struct surroundings *around, uint64_t function)
{
	cpu->registers[CPU_LR] = value_of_number(TAKE(cpu->pc, function));
}

uint64_t emulation_caller_sp(const struct emulation *cpu)
{
	return value_address(cpu->registers[CPU_SP]);
}

void emulation_guess_flags(struct emulation *cpu, unsigned guess)
{
	static const unsigned guesses[FLAG_GUESSES] = {FLAG_CARRY, FLAG_ZERO | FLAG_CARRY, FLAG_SIGN};
	cpu->flags = value_of_number(guesses[guess]);
}
