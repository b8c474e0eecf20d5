/* Capstone 4, which Debian 12 has, knows neither the atomic instructions of Armv8.1 nor the branches that
 * check a signed pointer, and locks and returns are made of those. So this decodes by bit masks. */
#include "arch/aarch64/instruction.h"

static unsigned bits(uint32_t word, unsigned high, unsigned low)
{
	return word >> low & ((UINT64_C(2) << (high - low)) - 1);
}

static bool bit(uint32_t word, unsigned which)
{
	return word >> which & 1;
}

static int64_t signed_bits(uint32_t word, unsigned high, unsigned low)
{
	return (int64_t)bits(word, high, low) - ((int64_t)bit(word, high) << (high - low + 1));
}

/* Number 31 is the stack pointer in some places, and the zero register in the others. */
static enum cpu_register register_or_sp(uint32_t word, unsigned low)
{
	return CPU_X0 + bits(word, low + 4, low);
}

static enum cpu_register register_at(uint32_t word, unsigned low)
{
	return register_or_sp(word, low) == CPU_SP ? NO_REGISTER : register_or_sp(word, low);
}

static struct operand number_operand(int64_t number)
{
	return (struct operand){NO_REGISTER, number, sizeof(number)};
}

static struct operand register_operand(enum cpu_register reg, unsigned size)
{
	return (struct operand){reg, .size = size};
}

static struct operand extended_register(uint32_t word, unsigned places)
{
	return (struct operand){register_at(word, 16), .size = 1U << bits(word, 14, 13), bit(word, 15),
	                        SHIFT_LEFT, places};
}

static struct operand shifted_register(uint32_t word, unsigned size)
{
	return (struct operand){register_at(word, 16), .size = size, .shift = bits(word, 23, 22),
	                        bits(word, 15, 10) % (8 * size)};
}

static void note_written(struct instruction *instruction, enum cpu_register reg)
{
	if (reg != NO_REGISTER)
		instruction->written |= UINT64_C(1) << reg;
}

/* ---- Integer work ---- */

/* Most have their destination and their first source in the same place. */
static void begin_work(struct instruction *ret, uint32_t word, enum operation operation)
{
	ret->operation = operation;
	ret->size = bit(word, 31) ? 8 : 4;
	ret->to = register_at(word, 0);
	ret->first = register_at(word, 5);
}

static void relative_address(struct instruction *ret, uint32_t word)
{
	const uint64_t page = 4096;
	uint64_t address = ret->next - CPU_INSTRUCTION_SIZE;
	uint64_t distance = 4 * signed_bits(word, 23, 5) + bits(word, 30, 29);
	ret->operation = OP_MOVE;
	ret->to = register_at(word, 0);
	ret->second =
		number_operand(bit(word, 31) ? (address & -page) + distance * page : address + distance);
}

static void add_shifted(struct instruction *ret, uint32_t word)
{
	begin_work(ret, word, bit(word, 30) ? OP_SUBTRACT : OP_ADD);
	ret->changes_flags = bit(word, 29);
	ret->second = shifted_register(word, ret->size);
}

static void add_extended(struct instruction *ret, uint32_t word)
{
	add_shifted(ret, word);
	ret->first = register_or_sp(word, 5);
	ret->to = ret->changes_flags ? ret->to : register_or_sp(word, 0);
	ret->second = extended_register(word, bits(word, 12, 10));
}

static void add_number(struct instruction *ret, uint32_t word)
{
	add_extended(ret, word);
	ret->second = number_operand(bits(word, 21, 10) << (bit(word, 22) ? 12 : 0));
	if (!ret->second.number && !ret->changes_flags) {
		ret->operation = OP_MOVE;
		ret->second = register_operand(TAKE(ret->first, NO_REGISTER), ret->size);
	}
}

static void begin_logic(struct instruction *ret, uint32_t word)
{
	static const enum operation operations[] = {OP_AND, OP_OR, OP_XOR, OP_AND};
	begin_work(ret, word, operations[bits(word, 30, 29)]);
	ret->changes_flags = bits(word, 30, 29) == 3;
	if (ret->operation == OP_OR && ret->first == NO_REGISTER)
		ret->operation = OP_MOVE;
}

static void logic_shifted(struct instruction *ret, uint32_t word)
{
	begin_logic(ret, word);
	ret->second = shifted_register(word, ret->size);
	ret->second.is_inverted = bit(word, 21);
	if (operand_is_number(&ret->second))
		ret->second = number_operand(bit(word, 21) ? -1 : 0);
}

/* The number is a rotated run of ones, repeated every 2 to 64 bits. */
static void logic_number(struct instruction *ret, uint32_t word)
{
	unsigned period = 64, selector = bit(word, 22) << 6 | bits(~word, 15, 10);
	while (period > 2 && !(selector & period))
		period /= 2;
	unsigned last = bits(word, 15, 10) % period, rotation = bits(word, 21, 16);
	uint64_t mask = 0;
	for (unsigned i = 0; i < (bit(word, 31) ? 64U : 32U); i++)
		mask |= (uint64_t)((i + rotation) % period <= last) << i;
	begin_logic(ret, word);
	ret->to = ret->changes_flags ? ret->to : register_or_sp(word, 0);
	ret->second = number_operand(mask);
}

static void move_number(struct instruction *ret, uint32_t word)
{
	begin_work(ret, word, bit(word, 29) ? OP_MOVE_PART : OP_MOVE);
	ret->first = NO_REGISTER;
	unsigned places = 16 * bits(word, 22, 21);
	uint64_t number = bits(word, 20, 5);
	if (ret->operation == OP_MOVE_PART) {
		ret->second = number_operand(number);
		ret->second.places = places;
		return;
	}
	number = bit(word, 30) ? number << places : ~(number << places);
	ret->second = number_operand(ret->size == 8 ? number : (uint32_t)number);
}

static void bit_field(struct instruction *ret, uint32_t word)
{
	begin_work(ret, word, OP_BIT_FIELD);
	unsigned all = 8 * ret->size, rotation = bits(word, 21, 16) % all, last = bits(word, 15, 10) % all;
	ret->field = last >= rotation ? (struct bit_field){rotation, 0, last + 1 - rotation}
	                              : (struct bit_field){0, all - rotation, last + 1};
	ret->field.is_signed = bits(word, 30, 29) == 0;
	ret->field.keeps_rest = bits(word, 30, 29) == 1;
}

static void shift_by_register(struct instruction *ret, uint32_t word)
{
	begin_work(ret, word, OP_SHIFT);
	ret->second = register_operand(register_at(word, 16), ret->size);
	ret->second.shift = bits(word, 11, 10);
}

static void multiply(struct instruction *ret, uint32_t word)
{
	begin_work(ret, word, bit(word, 15) ? OP_MULTIPLY_SUBTRACT : OP_MULTIPLY_ADD);
	ret->second = register_operand(register_at(word, 16), bit(word, 21) ? 4 : ret->size);
	ret->second.is_signed = bit(word, 21) && !bit(word, 23);
	ret->third = register_at(word, 10);
}

static enum condition condition_at(uint32_t word, unsigned low)
{
	return MIN(bits(word, low + 3, low), (unsigned)CONDITION_ALWAYS);
}

static void select_by_flags(struct instruction *ret, uint32_t word)
{
	begin_work(ret, word, OP_SELECT);
	ret->condition = condition_at(word, 12);
	ret->second = register_operand(register_at(word, 16), ret->size);
	ret->second.is_inverted = bit(word, 30);
	ret->second.number = bit(word, 10);
	if (operand_is_number(&ret->second))
		ret->second = number_operand(bit(word, 10) - bit(word, 30));
}

static void compare_if(struct instruction *ret, uint32_t word)
{
	begin_work(ret, word, bit(word, 30) ? OP_COMPARE_IF : OP_COMPARE_NEGATIVE_IF);
	ret->to = NO_REGISTER;
	ret->second = bit(word, 11) ? number_operand(bits(word, 20, 16))
	                            : register_operand(register_at(word, 16), ret->size);
	ret->condition = condition_at(word, 12);
	ret->flags_otherwise = bits(word, 3, 0);
	ret->changes_flags = true;
}

static void other_integer(struct instruction *ret, uint32_t word)
{
	begin_work(ret, word, OP_OTHER_INTEGER);
	ret->changes_flags = bit(word, 29);
}

/* ---- Vector and floating-point work ---- */

static void other_vector(struct instruction *ret, uint32_t word)
{
	ret->operation = OP_OTHER_VECTOR;
}

static void vector_to_general(struct instruction *ret, uint32_t word)
{
	ret->operation = OP_OTHER_VECTOR;
	ret->to = register_at(word, 0);
}

static void vector_to_flags(struct instruction *ret, uint32_t word)
{
	ret->operation = OP_OTHER_VECTOR;
	ret->changes_flags = true;
}

static void convert_number(struct instruction *ret, uint32_t word)
{
	enum {
		FROM_SIGNED = 2,
		FROM_UNSIGNED = 3,
		TO_JAVASCRIPT = 6,
		FROM_BITS = 7
	};
	unsigned kind = bits(word, 18, 16);
	ret->operation = OP_OTHER_VECTOR;
	ret->changes_flags = kind == TO_JAVASCRIPT && bits(word, 20, 19) == 3;
	if (kind != FROM_SIGNED && kind != FROM_UNSIGNED && kind != FROM_BITS)
		ret->to = register_at(word, 0);
}

/* ---- Loads and stores ---- */

static void begin_access(struct instruction *ret, uint32_t word, enum operation operation, unsigned size)
{
	struct access *access = &ret->access;
	ret->operation = operation;
	ret->size = size >= 8 ? 8 : 4;
	access->base = register_or_sp(word, 5);
	access->size = size;
	access->count = 1;
	access->is_vector = bit(word, 26);
	access->data[0] = access->is_vector ? NO_REGISTER : register_at(word, 0);
}

static void hint(struct instruction *ret, uint32_t word)
{
	ret->operation = OP_HINT;
}

/* The forms with one data register differ only in their addresses. */
static void single(struct instruction *ret, uint32_t word)
{
	unsigned size = 1U << bits(word, 31, 30);
	if (bit(word, 26)) {
		begin_access(ret, word, bit(word, 22) ? OP_LOAD : OP_STORE, bit(word, 23) ? 16 : size);
	} else if (!bit(word, 23)) {
		begin_access(ret, word, bit(word, 22) ? OP_LOAD : OP_STORE, size);
	} else if (size < 8) {
		begin_access(ret, word, OP_LOAD, size);
		ret->access.is_signed = true;
		ret->size = bit(word, 22) ? 4 : 8;
	} else {
		hint(ret, word);
	}
}

static void single_scaled(struct instruction *ret, uint32_t word)
{
	single(ret, word);
	ret->access.offset = number_operand((int64_t)bits(word, 21, 10) * ret->access.size);
}

static void single_unscaled(struct instruction *ret, uint32_t word)
{
	single(ret, word);
	ret->access.offset = number_operand(signed_bits(word, 20, 12));
	if (bit(word, 10))
		ret->access.write_back = bit(word, 11) ? WRITE_BACK_BEFORE : WRITE_BACK_AFTER;
}

static void single_ordered_unscaled(struct instruction *ret, uint32_t word)
{
	single_unscaled(ret, word);
	ret->access.is_ordered = true;
}

static void single_indexed(struct instruction *ret, uint32_t word)
{
	single(ret, word);
	unsigned size = ret->access.size;
	ret->access.offset = extended_register(word, bit(word, 12) && size ? __builtin_ctz(size) : 0);
}

static void literal(struct instruction *ret, uint32_t word)
{
	unsigned kind = bits(word, 31, 30);
	bool is_signed = kind == 2 && !bit(word, 26);
	begin_access(ret, word, OP_LOAD, is_signed ? 4 : 4U << kind);
	ret->size = kind ? 8 : 4;
	ret->access.is_signed = is_signed;
	ret->access.base = NO_REGISTER;
	ret->access.offset = number_operand(ret->next - CPU_INSTRUCTION_SIZE + 4 * signed_bits(word, 23, 5));
}

static void add_second_data(struct access *access, uint32_t word)
{
	access->count = 2;
	access->data[1] = access->is_vector ? NO_REGISTER : register_at(word, 10);
}

static void pair(struct instruction *ret, uint32_t word)
{
	struct access *access = &ret->access;
	begin_access(ret, word, bit(word, 22) ? OP_LOAD : OP_STORE,
	             4U << (bit(word, 26) ? bits(word, 31, 30) : bit(word, 31)));
	add_second_data(access, word);
	access->is_signed = bit(word, 30) && !access->is_vector;
	ret->size = access->is_signed ? 8 : ret->size;
	access->offset = number_operand(signed_bits(word, 21, 15) * access->size);
	if (bit(word, 23))
		access->write_back = bit(word, 24) ? WRITE_BACK_BEFORE : WRITE_BACK_AFTER;
}

static void ordered(struct instruction *ret, uint32_t word)
{
	begin_access(ret, word, bit(word, 22) ? OP_LOAD : OP_STORE, 1U << bits(word, 31, 30));
	ret->access.is_ordered = true;
}

static void load_acquire_weakly(struct instruction *ret, uint32_t word)
{
	ordered(ret, word);
	ret->operation = OP_LOAD;
}

static void exclusive(struct instruction *ret, uint32_t word)
{
	ordered(ret, word);
	ret->access.is_ordered = bit(word, 15);
	ret->access.is_exclusive = true;
	if (bit(word, 21))
		add_second_data(&ret->access, word);
	if (ret->operation == OP_STORE)
		ret->to = register_at(word, 16);
}

static void compare_and_swap(struct instruction *ret, uint32_t word)
{
	begin_access(ret, word, OP_COMPARE_AND_SWAP, 1U << bits(word, 31, 30));
	ret->access.is_ordered = bit(word, 22) || bit(word, 15);
	ret->to = register_at(word, 16);
}

static void compare_and_swap_pair(struct instruction *ret, uint32_t word)
{
	begin_access(ret, word, OP_ATOMIC_OTHER, 8U << bit(word, 30));
	ret->to = register_at(word, 16);
	note_written(ret, register_at(word | 1 << 16, 16));
}

static void atomic(struct instruction *ret, uint32_t word)
{
	static const enum operation operations[16] = {
		[0] = OP_ATOMIC_ADD, [1] = OP_ATOMIC_CLEAR, [3] = OP_ATOMIC_SET, [8] = OP_SWAP};
	begin_access(ret, word, operations[bits(word, 15, 12)] ?: OP_ATOMIC_OTHER, 1U << bits(word, 31, 30));
	ret->access.is_ordered = bits(word, 23, 22);
	ret->to = TAKE(ret->access.data[0], register_at(word, 16));
}

/* ld1 to ld4 and st1 to st4, as one access of all their bytes */
static void vector_structures(struct instruction *ret, uint32_t word)
{
	static const uint8_t registers[16] = {[0] = 4, [2] = 4, [4] = 3, [6] = 3, [7] = 1, [8] = 2, [10] = 2};
	unsigned size = registers[bits(word, 15, 12)] * (bit(word, 30) ? 16 : 8);
	if (bit(word, 24)) {
		unsigned scale = bits(word, 15, 14);
		scale = scale == 3 ? bits(word, 11, 10) : scale + (scale == 2 && bit(word, 10));
		size = (2 * bit(word, 13) + bit(word, 21) + 1) << scale;
	}
	if (!size)
		return;
	begin_access(ret, word, bit(word, 22) ? OP_LOAD : OP_STORE, size);
	if (!bit(word, 23))
		return;
	ret->access.write_back = WRITE_BACK_AFTER;
	ret->access.offset = register_operand(register_at(word, 16), 8);
	ret->access.offset.number = operand_is_number(&ret->access.offset) ? size : 0;
}

/* ---- Branches and the system ---- */

static void set_target(struct instruction *ret, enum operation operation, int64_t instructions)
{
	ret->operation = operation;
	ret->target = ret->next + (instructions - 1) * CPU_INSTRUCTION_SIZE;
}

static void jump(struct instruction *ret, uint32_t word)
{
	set_target(ret, bit(word, 31) ? OP_CALL : OP_JUMP, signed_bits(word, 25, 0));
}

static void branch(struct instruction *ret, uint32_t word)
{
	ret->condition = condition_at(word, 0);
	set_target(ret, ret->condition == CONDITION_ALWAYS ? OP_JUMP : OP_BRANCH, signed_bits(word, 23, 5));
}

static void branch_on_bits(struct instruction *ret, uint32_t word)
{
	bool tests_one = bit(word, 25);
	set_target(ret, OP_BRANCH_ON_BITS, signed_bits(word, tests_one ? 18 : 23, 5));
	ret->size = bit(word, 31) ? 8 : 4;
	ret->first = register_at(word, 0);
	ret->second = number_operand(tests_one ? UINT64_C(1) << (32 * bit(word, 31) + bits(word, 23, 19))
	                                       : UINT64_MAX);
	ret->condition = bit(word, 24) ? CONDITION_NE : CONDITION_EQ;
}

static void jump_to_register(struct instruction *ret, uint32_t word)
{
	static const enum operation operations[] = {OP_COMPUTED_JUMP, OP_COMPUTED_CALL, OP_RETURN, OP_TRAP};
	bool checks_signature = bit(word, 11);
	ret->operation = operations[bits(word, 22, 21)];
	ret->first = ret->operation == OP_RETURN && checks_signature ? CPU_LR : register_at(word, 5);
}

static void system_call(struct instruction *ret, uint32_t word)
{
	ret->operation = OP_SYSTEM_CALL;
	ret->to = CPU_RESULT;
}

static void trap(struct instruction *ret, uint32_t word)
{
	ret->operation = OP_TRAP;
}

static void barrier(struct instruction *ret, uint32_t word)
{
	ret->operation = OP_BARRIER;
}

static void unknown_to_flags(struct instruction *ret, uint32_t word)
{
	ret->changes_flags = true;
}

static void unknown_to_register(struct instruction *ret, uint32_t word)
{
	ret->to = register_at(word, 0);
}

static void unknown_to_register_or_sp(struct instruction *ret, uint32_t word)
{
	ret->to = register_or_sp(word, 0);
}

/* It may change any register that it could be naming. */
static void unknown_access(struct instruction *ret, uint32_t word)
{
	ret->changes_flags = true;
	note_written(ret, register_at(word, 0));
	note_written(ret, register_or_sp(word, 5));
	note_written(ret, register_at(word, 16));
}

/* The first that fits counts. */
static const struct encoding {
	uint32_t mask, value;
	void (*decode)(struct instruction *ret, uint32_t word);
} encodings[] = {
	{0x1f000000, 0x10000000, relative_address},
	{0x1f800000, 0x11000000, add_number},
	{0x1f800000, 0x11800000, unknown_to_register_or_sp}, /* addg, subg */
	{0x1f800000, 0x12000000, logic_number},
	{0x1f800000, 0x12800000, move_number},
	{0x1f800000, 0x13000000, bit_field},
	{0x1f800000, 0x13800000, other_integer}, /* extr */

	{0x1f000000, 0x0a000000, logic_shifted},
	{0x1f200000, 0x0b000000, add_shifted},
	{0x1f200000, 0x0b200000, add_extended},
	{0x3fe00410, 0x3a400000, compare_if},
	{0x3fe00800, 0x1a800000, select_by_flags},
	{0x7fe0f000, 0x1ac02000, shift_by_register},
	{0xffff8000, 0xdac10000, hint}, /* pacia, autia, xpaci and their kin */
	{0x7fe00000, 0x1b000000, multiply},
	{0xff600000, 0x9b200000, multiply},
	{0x1e000000, 0x1a000000, other_integer},

	{0x3b000000, 0x39000000, single_scaled},
	{0x3b200000, 0x38000000, single_unscaled},
	{0x3b200c00, 0x38200800, single_indexed},
	{0x3ffffc00, 0x38bfc000, load_acquire_weakly},
	{0x3f200c00, 0x38200000, atomic},
	{0x3f200c00, 0x19000000, single_ordered_unscaled},
	{0xfb000000, 0xd8000000, hint}, /* prfm */
	{0x3b000000, 0x18000000, literal},
	{0xfe400000, 0x68000000, unknown_access}, /* stgp */
	{0x3a000000, 0x28000000, pair},
	{0xbfa00000, 0x08200000, compare_and_swap_pair},
	{0x3f800000, 0x08000000, exclusive},
	{0x3fa00000, 0x08800000, ordered},
	{0x3fa00000, 0x08a00000, compare_and_swap},
	{0xbe000000, 0x0c000000, vector_structures},
	{0x0a000000, 0x08000000, unknown_access},

	{0x7c000000, 0x14000000, jump},
	{0xff000000, 0x54000000, branch},
	{0x7c000000, 0x34000000, branch_on_bits},
	{0xfe9f0000, 0xd61f0000, jump_to_register},
	{0xffe0001f, 0xd4000001, system_call},
	{0xff000000, 0xd4000000, trap}, /* brk, hlt, dcps */
	{0xffff0000, 0x00000000, trap}, /* udf */
	{0xfffff01f, 0xd503201f, hint},
	{0xfffff01f, 0xd503301f, barrier},
	{0xffe00000, 0xd5200000, unknown_to_register}, /* mrs */
	{0xffe80000, 0xd5000000, unknown_to_flags},    /* msr */
	{0xffff0000, 0xd51b0000, unknown_to_flags},

	{0x5f20fc00, 0x1e200000, convert_number},
	{0x5f200000, 0x1e000000, convert_number},
	{0x5f203c00, 0x1e202000, vector_to_flags},   /* fcmp */
	{0x5f200c00, 0x1e200400, vector_to_flags},   /* fccmp */
	{0xbfe0ec00, 0x0e002c00, vector_to_general}, /* smov, umov */
	{0x0e000000, 0x0e000000, other_vector},

	/* Of SVE, only these write a general register. */
	{0xff20f000, 0x04205000, unknown_to_register_or_sp}, /* addvl, addpl, rdvl */
	{0xff20e000, 0x0420e000, unknown_to_register},       /* cntb, incb and their kin */
	{0xff2ee000, 0x0520a000, unknown_to_register},       /* lasta, clasta */
	{0xff30c000, 0x25208000, unknown_to_register},       /* cntp, incp */
	{0x1e000000, 0x04000000, unknown_to_flags},
};

struct instruction instruction_decode(uint32_t word, uint64_t address)
{
	struct instruction instruction = {
		.next = address + CPU_INSTRUCTION_SIZE,
		.size = sizeof(uint64_t),
		.to = NO_REGISTER,
		.first = NO_REGISTER,
		.third = NO_REGISTER,
		.second = number_operand(0),
		.access = {NO_REGISTER, number_operand(0), .data = {NO_REGISTER, NO_REGISTER}},
	};
	for (const struct encoding *each = encodings; each < encodings + ELEMENTS(encodings); each++) {
		if ((word & each->mask) == each->value) {
			each->decode(&instruction, word);
			break;
		}
	}

	const struct access *access = &instruction.access;
	note_written(&instruction, instruction.to);
	if (access->write_back)
		note_written(&instruction, access->base);
	for (unsigned i = 0; instruction.operation == OP_LOAD && i < access->count; i++)
		note_written(&instruction, access->data[i]);
	if (instruction_flow(&instruction) == FLOW_CALL)
		note_written(&instruction, CPU_LR);
	return instruction;
}

bool instruction_read(struct memory *memory, uint64_t address, struct instruction *ret)
{
	uint32_t word;
	if (address % sizeof(word) || memory_read(memory, address, &word, sizeof(word)) < 0)
		return false;
	*ret = instruction_decode(word, address);
	return true;
}

/* HotSpot's is a load of 4 bytes into the zero register. */
static bool is_poll(const struct instruction *load)
{
	const struct access *access = &load->access;
	return access->size == 4 && access->base != NO_REGISTER && !load->written && !access->is_vector &&
	       !access->is_ordered && operand_is_number(&access->offset) && !access->offset.number;
}

enum flow instruction_flow(const struct instruction *instruction)
{
	switch (instruction->operation) {
	case OP_LOAD:
		return is_poll(instruction) ? FLOW_POLL : FLOW_ON;
	case OP_CALL:
	case OP_COMPUTED_CALL:
		return FLOW_CALL;
	case OP_BRANCH:
	case OP_BRANCH_ON_BITS:
		return FLOW_BRANCH;
	case OP_JUMP:
		return FLOW_JUMP;
	case OP_COMPUTED_JUMP:
		return FLOW_COMPUTED_JUMP;
	case OP_RETURN:
		return FLOW_RETURN;
	case OP_TRAP:
		return FLOW_TRAP;
	default:
		return FLOW_ON;
	}
}
