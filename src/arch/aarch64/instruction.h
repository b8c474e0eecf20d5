/* One AArch64 instruction, taken apart. */
#pragma once

#include "arch/outline.h"

/* It also stands for the zero register, which reads as 0 and drops what is written to it. */
#define NO_REGISTER CPU_REGISTERS

enum operation {
	OP_UNKNOWN,       /* system registers, cache upkeep, SVE: all that is known is `written` */
	OP_OTHER_INTEGER, /* it touches no memory, and changes only `written` and the flags */
	OP_OTHER_VECTOR,  /* the same, and vector or floating-point registers */
	OP_HINT,          /* nop, yield, wfe, bti, prfm, and those that sign a pointer or check it */
	OP_BARRIER,
	OP_SYSTEM_CALL,
	OP_TRAP,

	OP_MOVE,      /* to = second. So are movz, movn, adr, adrp, and a move to or from sp */
	OP_MOVE_PART, /* movk: 16 bits of `to`, from second.places up, become second.number */
	OP_ADD,       /* to = first + second */
	OP_SUBTRACT,
	OP_AND,
	OP_OR,
	OP_XOR,
	OP_SHIFT,        /* to = first, shifted as second.shift says by the register second.reg */
	OP_MULTIPLY_ADD, /* to = third + first * second, with `first` extended as `second` is */
	OP_MULTIPLY_SUBTRACT,
	OP_BIT_FIELD,  /* to = a field of first. Shifts by a constant and extensions are such */
	OP_SELECT,     /* to = condition ? first : second + second.number */
	OP_COMPARE_IF, /* flags = condition ? those of first - second : flags_otherwise */
	OP_COMPARE_NEGATIVE_IF,

	OP_LOAD,
	OP_STORE,
	/* These change memory by access.data[0] in one step, and put what it held in `to`. */
	OP_SWAP,
	OP_COMPARE_AND_SWAP, /* if it held what `to` does */
	OP_ATOMIC_ADD,
	OP_ATOMIC_CLEAR,
	OP_ATOMIC_SET,
	OP_ATOMIC_OTHER,

	OP_JUMP,           /* to `target` */
	OP_CALL,           /* the same */
	OP_BRANCH,         /* the same, if `condition` holds */
	OP_BRANCH_ON_BITS, /* the same, with the flags of first & second.number: cbz, cbnz, tbz and tbnz */
	OP_COMPUTED_JUMP,  /* to the address in `first` */
	OP_COMPUTED_CALL,  /* the same */
	OP_RETURN,         /* the same */
};

/* In the order of their encoding. Each odd one is the opposite of the one before it. */
enum condition {
	CONDITION_EQ,
	CONDITION_NE,
	CONDITION_HS,
	CONDITION_LO,
	CONDITION_MI,
	CONDITION_PL,
	CONDITION_VS,
	CONDITION_VC,
	CONDITION_HI,
	CONDITION_LS,
	CONDITION_GE,
	CONDITION_LT,
	CONDITION_GT,
	CONDITION_LE,
	CONDITION_ALWAYS,
};

enum shift {
	SHIFT_LEFT,
	SHIFT_RIGHT,
	SHIFT_RIGHT_SIGNED,
	SHIFT_ROTATE,
};

/* `number` if it has no register. Else the register's low bytes, extended, shifted, and perhaps inverted. */
struct operand {
	enum cpu_register reg;
	int64_t number;
	unsigned size;
	bool is_signed;
	enum shift shift;
	unsigned places;
	bool is_inverted;
};

enum write_back {
	WRITE_BACK_NONE,
	WRITE_BACK_BEFORE, /* it goes to base + offset, which becomes the base */
	WRITE_BACK_AFTER,  /* it goes to the base, and then adds the offset to that */
};

struct access {
	enum cpu_register base; /* with none, the offset is the address of a literal */
	struct operand offset;
	enum write_back write_back;
	unsigned size;             /* in memory, for each data register */
	unsigned count;            /* of data registers: 2 for a pair; 0 if the instruction has no access */
	enum cpu_register data[2]; /* NO_REGISTER if they are vector ones */
	bool is_vector;
	bool is_signed;    /* a load extends the sign to the instruction's size */
	bool is_ordered;   /* it acquires or releases */
	bool is_exclusive; /* a store then puts 0 in `to` if it has succeeded */
};

struct instruction {
	enum operation operation;
	uint64_t next;
	unsigned size; /* of its general registers, in bytes: 4 or 8 */
	enum cpu_register to, first, third;
	struct operand second;
	struct access access;
	uint64_t target;
	enum condition condition;
	unsigned flags_otherwise; /* as NZCV */
	struct bit_field {
		unsigned from, to, width; /* in bits */
		bool is_signed;           /* its sign fills the bits above it */
		bool keeps_rest;          /* of the destination, which is otherwise cleared */
	} field;
	uint64_t written; /* a bit for each general register that it changes, a call's x30 among them */
	bool changes_flags;
};

struct instruction instruction_decode(uint32_t word, uint64_t address);

/* Fails for what is unreadable or not aligned. */
bool instruction_read(struct memory *memory, uint64_t address, struct instruction *ret);

enum flow instruction_flow(const struct instruction *instruction);

static inline bool operand_is_number(const struct operand *operand)
{
	return operand->reg == NO_REGISTER;
}
