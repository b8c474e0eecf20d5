/* Takes one x86-64 instruction apart, far enough to find the next and to see what it does to the stack. */
#pragma once

#include "base/memory.h"

/* Registers as instructions number them. */
enum {
	OPERAND_NONE = -1,
	OPERAND_SP = 4,
	OPERAND_FP = 5,
};

/* Opcodes outside the one-byte map have the number of their map above their low byte. */
#define OPCODE_0F(low) (0x100 | (low))
/* Stands for every instruction with a VEX or EVEX prefix. */
#define OPCODE_VECTOR 0x400

struct instruction {
	unsigned length, opcode;
	bool wide; /* its operands have 64 bits */
	int reg;   /* ModRM's register, or in its low three bits more of the opcode */
	int rm;    /* the other operand if that is a register, or the register that the opcode names */
	int base;  /* if the other operand is memory at one register plus `displacement` */
	int64_t displacement, immediate;
	bool indexed; /* the other operand is memory, and its address has an index register */
	bool locked;
};

/* Where an instruction leads. */
enum flow {
	FLOW_ON,
	FLOW_CALL,
	FLOW_POLL, /* on, unless the JVM wants a safepoint */
	FLOW_BRANCH,
	FLOW_JUMP,
	FLOW_COMPUTED_JUMP,
	FLOW_RETURN,
};

/* Fails for what is invalid or unknown, and for traps such as hlt and ud2, which nothing follows. */
bool instruction_read(struct memory *memory, uint64_t address, struct instruction *ret);

enum flow instruction_flow(const struct instruction *instruction);
