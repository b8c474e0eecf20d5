/* Carries out on paper the instructions that move pointers and take locks. Any other makes what it writes
 * unknown. */
#include "arch/step.h"

#include "arch/x86_64/flags.h"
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

static struct value address_of(struct run *run, const struct operand *operand)
{
	struct value zero = value_of_number(0), *registers = run->cpu->registers;
	struct value base = operand->reg == NO_REGISTER ? zero : registers[operand->reg];
	struct value index = operand->index == NO_REGISTER ? zero : registers[operand->index];
	if (operand->is_opaque_address || base.width < WORD || !value_is_known(index, WORD))
		return unknown(run);
	base.source = base.source ?: index.source;
	return value_plus(base, index.number * operand->scale + operand->number);
}

static struct value load(struct run *run, struct value address, unsigned size)
{
	struct value value = emulation_read(run->cpu, run->around, address, size);
	return value.width ? value : unknown(run);
}

/* The result is a whole value, of which only the operand's size is not zero. */
static struct value get(struct run *run, const struct operand *operand)
{
	struct value value = {0};
	if (operand->kind == OPERAND_IMMEDIATE)
		return value_of_number(operand->number);
	if (operand->kind == OPERAND_REGISTER)
		value = run->cpu->registers[operand->reg];
	else if (operand->kind == OPERAND_MEMORY)
		value = load(run, address_of(run, operand), operand->size);

	if (operand->size && value_is_known(value, operand->size))
		return value_derived(low_bytes(value.number, operand->size), value, value);
	return operand->size == WORD && value.width == WORD ? value : unknown(run);
}

static void set_register(struct run *run, const struct operand *operand, struct value value)
{
	struct value *whole = &run->cpu->registers[operand->reg];
	if (operand->size >= WORD) {
		*whole = value;
	} else if (!value_is_known(value, operand->size)) {
		*whole = unknown(run);
	} else {
		/* A write of 4 bytes clears the rest, and a smaller one leaves it. */
		struct value low = value_derived(low_bytes(value.number, operand->size), value, value);
		if (operand->size < 4 && value_is_known(*whole, WORD))
			low = value_derived(low.number |
			                            (whole->number & ~low_bytes(UINT64_MAX, operand->size)),
			                    low, *whole);
		else if (operand->size < 4)
			low.width = operand->size;
		*whole = low;
	}
}

static void set_memory(struct run *run, const struct operand *operand, struct value value)
{
	struct write *write = &run->step.write;
	struct value old = get(run, operand);
	if (!write->kind)
		*write = (struct write){WRITE_OTHER, .operand = value};
	write->is_atomic = run->instruction.is_locked || write->kind == WRITE_SWAP;
	write->size = operand->size;
	write->address = address_of(run, operand);
	emulation_write(run->cpu, run->around, write, old, value);
}

static void set(struct run *run, const struct operand *operand, struct value value)
{
	if (operand->kind == OPERAND_MEMORY)
		set_memory(run, operand, value);
	else if (operand->kind == OPERAND_REGISTER)
		set_register(run, operand, value);
	else if (operand->kind == OPERAND_OTHER && operand->reg != NO_REGISTER)
		run->cpu->registers[operand->reg] = unknown(run);
}

/* Says what kind of write follows, if the first operand is memory. */
static void announce(struct run *run, enum write_kind kind, struct value operand)
{
	if (run->instruction.operands[0].kind == OPERAND_MEMORY)
		run->step.write = (struct write){kind, .operand = operand};
}

/* Sets the flags, and returns the result. */
static struct value compute(struct run *run, enum arithmetic operation, struct value a, struct value b)
{
	unsigned size = run->instruction.operands[0].size;
	if (value_is_known(a, WORD) && value_is_known(b, WORD)) {
		struct outcome outcome = calculate(operation, a.number, b.number, size);
		bool is_shift = operation >= ARITHMETIC_SHIFT_LEFT;
		run->cpu->flags = is_shift ? unknown(run) : value_derived(outcome.flags, a, b);
		return value_derived(outcome.result, a, b);
	}
	run->cpu->flags = unknown(run);
	if (size == WORD && value_is_known(b, WORD) &&
	    (operation == ARITHMETIC_ADD || operation == ARITHMETIC_SUBTRACT))
		return value_plus(a, operation == ARITHMETIC_ADD ? b.number : -b.number);
	return unknown(run);
}

static void update(struct run *run, enum arithmetic operation, struct value by)
{
	const struct operand *to = &run->instruction.operands[0], *from = &run->instruction.operands[1];
	struct value old = get(run, to);
	if (operation == ARITHMETIC_XOR && to->kind == OPERAND_REGISTER && operand_is(from, to->reg))
		old = by = value_of_number(0);
	if (operation == ARITHMETIC_ADD)
		announce(run, WRITE_ADD, by);
	else if (operation == ARITHMETIC_SUBTRACT)
		announce(run, WRITE_ADD,
		         value_is_known(by, WORD) ? value_of_number(-by.number) : unknown(run));
	else if (operation == ARITHMETIC_OR || operation == ARITHMETIC_AND)
		announce(run, operation == ARITHMETIC_OR ? WRITE_SET_BITS : WRITE_CLEAR_BITS, by);
	set(run, to, compute(run, operation, old, by));
}

/* bt, bts and btr */
static void test_bit(struct run *run)
{
	const struct instruction *instruction = &run->instruction;
	const struct operand *word = &instruction->operands[0];
	struct value old = get(run, word), bit = get(run, &instruction->operands[1]);
	bool has_bit = value_is_known(bit, WORD) && bit.number < UINT64_C(8) * MIN(word->size, WORD);
	uint64_t mask = has_bit ? UINT64_C(1) << bit.number : 0;
	if (instruction->id == X86_INS_BTS)
		update(run, ARITHMETIC_OR, has_bit ? value_of_number(mask) : unknown(run));
	else if (instruction->id == X86_INS_BTR)
		update(run, ARITHMETIC_AND, has_bit ? value_of_number(~mask) : unknown(run));
	run->cpu->flags = has_bit && value_is_known(old, WORD)
	                          ? value_derived(old.number & mask ? FLAG_CARRY : 0, old, bit)
	                          : unknown(run);
}

/* xchg and xadd */
static void swap(struct run *run)
{
	const struct operand *first = &run->instruction.operands[0], *second = &run->instruction.operands[1];
	struct value a = get(run, first), b = get(run, second);
	if (run->instruction.id == X86_INS_XADD) {
		update(run, ARITHMETIC_ADD, b);
	} else {
		announce(run, WRITE_SWAP, b);
		set(run, first, b);
	}
	set(run, second, a);
}

static void compare_and_swap(struct run *run)
{
	const struct operand *word = &run->instruction.operands[0];
	const struct operand accumulator = {OPERAND_REGISTER, word->size, CPU_RAX};
	struct value old = get(run, word), wanted = get(run, &run->instruction.operands[1]);
	compute(run, ARITHMETIC_SUBTRACT, get(run, &accumulator), old);
	announce(run, WRITE_COMPARE_AND_SWAP, wanted);
	if (!value_is_known(run->cpu->flags, WORD))
		set(run, word, unknown(run));
	else
		set(run, word, run->cpu->flags.number & FLAG_ZERO ? wanted : old);
	set(run, &accumulator, old);
}

static void push(struct emulation *cpu, const struct surroundings *around, struct value value)
{
	cpu->registers[CPU_SP].number -= WORD;
	if (value_address(cpu->registers[CPU_SP]))
		emulation_store(cpu, around, cpu->registers[CPU_SP].number, WORD, value);
}

static struct value pop(struct run *run)
{
	struct value value = load(run, run->cpu->registers[CPU_SP], WORD);
	run->cpu->registers[CPU_SP].number += WORD;
	return value;
}

static void extend_sign(struct run *run, const struct operand *to, const struct operand *from)
{
	struct value value = get(run, from);
	set(run, to,
	    value_is_known(value, WORD) ? value_derived(sign_extend(value.number, from->size), value, value)
	                                : unknown(run));
}

static void spoil(struct run *run)
{
	const struct instruction *instruction = &run->instruction;
	if (instruction->operands[0].kind == OPERAND_MEMORY)
		set(run, &instruction->operands[0], unknown(run));
	for (enum cpu_register i = 0; i < CPU_REGISTERS; i++)
		if (instruction->written >> i & 1)
			run->cpu->registers[i] = unknown(run);
	/* Capstone leaves the flags out for some that are rare. Vector work is not among those. */
	if (instruction->changes_flags || !instruction->is_vector)
		run->cpu->flags = unknown(run);
}

/* Returns false if the instruction has no condition. */
static bool run_conditional(struct run *run)
{
	const struct operand *to = &run->instruction.operands[0], *from = &run->instruction.operands[1];
	struct value flags = run->cpu->flags;
	bool holds;
	enum condition_use use = condition_of(run->instruction.id, flags.number, &holds);
	if (!use)
		return false;
	struct value condition =
		value_is_known(flags, WORD) ? value_derived(holds, flags, flags) : unknown(run);
	if (use == CONDITION_JUMPS)
		run->step.condition = condition;
	else if (use == CONDITION_SETS)
		set(run, to, condition);
	else /* A choice that another thread can change must not pass for certain. */
		set(run, to,
		    condition.symbol || condition.source ? unknown(run) : get(run, holds ? from : to));
	return true;
}

static const enum arithmetic arithmetic_of[] = {
	[X86_INS_ADD] = ARITHMETIC_ADD,         [X86_INS_SUB] = ARITHMETIC_SUBTRACT,
	[X86_INS_AND] = ARITHMETIC_AND,         [X86_INS_OR] = ARITHMETIC_OR,
	[X86_INS_XOR] = ARITHMETIC_XOR,         [X86_INS_SHL] = ARITHMETIC_SHIFT_LEFT,
	[X86_INS_SHR] = ARITHMETIC_SHIFT_RIGHT, [X86_INS_SAR] = ARITHMETIC_SHIFT_RIGHT_SIGNED,
};

static void run_plain(struct run *run)
{
	const struct operand *to = &run->instruction.operands[0], *from = &run->instruction.operands[1];
	x86_insn id = run->instruction.id;
	struct value value;
	switch (id) {
	case X86_INS_NOP:
	case X86_INS_PAUSE:
	case X86_INS_ENDBR64:
	case X86_INS_MFENCE:
	case X86_INS_LFENCE:
	case X86_INS_SFENCE:
	case X86_INS_PREFETCHW:
	case X86_INS_PREFETCHT0:
		break;
	case X86_INS_MOV:
	case X86_INS_MOVABS:
	case X86_INS_MOVZX:
		value = get(run, from);
		announce(run, WRITE_STORE, value);
		set(run, to, value);
		break;
	case X86_INS_MOVSX:
	case X86_INS_MOVSXD:
		extend_sign(run, to, from);
		break;
	case X86_INS_CDQE:
		extend_sign(run, &(struct operand){OPERAND_REGISTER, WORD, CPU_RAX},
		            &(struct operand){OPERAND_REGISTER, 4, CPU_RAX});
		break;
	case X86_INS_LEA:
		set(run, to, address_of(run, from));
		break;
	case X86_INS_PUSH:
		push(run->cpu, run->around, get(run, to));
		break;
	case X86_INS_POP:
		set(run, to, pop(run));
		break;
	case X86_INS_LEAVE:
		run->cpu->registers[CPU_SP] = run->cpu->registers[CPU_FP];
		run->cpu->registers[CPU_FP] = pop(run);
		break;
	case X86_INS_ADD:
	case X86_INS_SUB:
	case X86_INS_AND:
	case X86_INS_OR:
	case X86_INS_XOR:
	case X86_INS_SHL:
	case X86_INS_SHR:
	case X86_INS_SAR:
		update(run, arithmetic_of[id], from->kind ? get(run, from) : value_of_number(1));
		break;
	case X86_INS_INC:
	case X86_INS_DEC:
		update(run, id == X86_INS_INC ? ARITHMETIC_ADD : ARITHMETIC_SUBTRACT, value_of_number(1));
		break;
	case X86_INS_CMP:
	case X86_INS_TEST:
		value = get(run, to);
		compute(run, id == X86_INS_CMP ? ARITHMETIC_SUBTRACT : ARITHMETIC_AND, value, get(run, from));
		break;
	case X86_INS_BT:
	case X86_INS_BTS:
	case X86_INS_BTR:
		test_bit(run);
		break;
	case X86_INS_XCHG:
	case X86_INS_XADD:
		swap(run);
		break;
	case X86_INS_CMPXCHG:
		compare_and_swap(run);
		break;
	case X86_INS_SYSCALL:
		run->step.kind = STEP_SYSTEM_CALL;
		run->cpu->registers[CPU_RAX] = unknown(run);
		run->cpu->registers[CPU_RCX] = unknown(run);
		run->cpu->registers[CPU_R11] = unknown(run);
		break;
	default:
		if (!run_conditional(run))
			spoil(run);
	}
}

static void transfer(struct run *run, enum step_kind kind)
{
	run->step.kind = kind;
	run->step.target = get(run, &run->instruction.operands[0]);
	run->step.is_computed = run->instruction.operands[0].kind != OPERAND_IMMEDIATE;
	run->step.slot = operand_fixed_address(&run->instruction.operands[0]);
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
		transfer(&run, STEP_BRANCH);
		if (!run_conditional(&run))
			run.step.condition = unknown(&run);
		break;
	case FLOW_JUMP:
	case FLOW_COMPUTED_JUMP:
		transfer(&run, STEP_JUMP);
		break;
	case FLOW_CALL:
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
	push(cpu, around, value_of_number(TAKE(cpu->pc, function)));
}

uint64_t emulation_caller_sp(const struct emulation *cpu)
{
	uint64_t sp = value_address(cpu->registers[CPU_SP]);
	return sp ? sp + WORD : 0;
}

void emulation_guess_flags(struct emulation *cpu, unsigned guess)
{
	static const unsigned guesses[FLAG_GUESSES] = {0, FLAG_ZERO, FLAG_CARRY | FLAG_SIGN};
	cpu->flags = value_of_number(guesses[guess]);
}
