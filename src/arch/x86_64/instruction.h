/* One x86-64 instruction, as Capstone takes it apart. No other file calls Capstone. */
#pragma once

#include <capstone.h>

#include "arch/outline.h"

#define NO_REGISTER CPU_REGISTERS

enum operand_kind {
	OPERAND_NONE,
	OPERAND_REGISTER, /* a general one, or its low part */
	OPERAND_IMMEDIATE,
	OPERAND_MEMORY,
	OPERAND_OTHER, /* a vector register, say */
};

struct operand {
	enum operand_kind kind;
	unsigned size;           /* in bytes */
	enum cpu_register reg;   /* the register itself, or the base of an address */
	enum cpu_register index; /* of an address */
	int scale;
	/* An immediate, a jump's target or a displacement. One from the instruction pointer has that added.
	 */
	int64_t number;
	bool is_opaque_address; /* it depends on more than these, as a thread-local one does */
};

struct instruction {
	x86_insn id; /* X86_INS_INVALID for a vector instruction that Capstone does not know */
	uint64_t next;
	struct operand operands[4]; /* the destination first */
	uint64_t written;           /* a bit for each general register that it changes */
	bool changes_flags, is_locked, is_vector;
};

/* Fails for what is unreadable or invalid. */
bool instruction_read(struct memory *memory, uint64_t address, struct instruction *ret);

enum flow instruction_flow(const struct instruction *instruction);

/* NULL if it has none. */
const struct operand *instruction_memory_operand(const struct instruction *instruction);

static inline bool operand_is(const struct operand *operand, enum cpu_register reg)
{
	return operand->kind == OPERAND_REGISTER && operand->reg == reg;
}

/* The address of a variable that the operand names by itself, or 0. */
static inline uint64_t operand_fixed_address(const struct operand *operand)
{
	bool is_fixed = operand->kind == OPERAND_MEMORY && operand->reg == NO_REGISTER &&
	                operand->index == NO_REGISTER && !operand->is_opaque_address;
	return is_fixed ? operand->number : 0;
}
