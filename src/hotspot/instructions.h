/* A method's bytecodes, as HotSpot has rewritten them. */
#pragma once

#include "hotspot/classes.h"

/* All that is asked of an instruction. */
enum bytecode_kind {
	BYTECODE_OTHER,
	BYTECODE_LOAD,  /* of a reference; the operand is the variable */
	BYTECODE_STORE, /* of anything; likewise */
	/* The operand of these three names a member: see members.h. */
	BYTECODE_GET_FIELD,
	BYTECODE_GET_STATIC,
	BYTECODE_CALL,
};

struct bytecode {
	enum bytecode_kind kind;
	uint32_t operand;
	uint32_t length;
};

/* From `start` up to `end`, an exception may lead to `target`. */
struct handler {
	uint16_t start, end, target, type;
};

struct bytecodes {
	uint8_t *bytes;
	uint32_t size;
	VECTOR(struct handler) handlers;
};

/* A method that cannot be read has none. */
struct bytecodes bytecodes_read(struct vm *vm, uint64_t method);
void bytecodes_done(struct bytecodes *code);

/* False past the end, and for an unknown instruction such as a debugger's breakpoint. */
bool bytecode_at(const struct bytecodes *code, uint32_t bci, struct bytecode *ret);

/* Whether the code may yet load a reference from that variable, once it goes on from `bci`. True in doubt. */
bool bytecodes_will_load(const struct bytecodes *code, uint32_t bci, uint32_t variable);
