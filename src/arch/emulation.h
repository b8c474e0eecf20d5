/* A thread's registers and stores while its code is followed on paper, with much of both unknown. */
#pragma once

#include "arch/arithmetic.h"
#include "arch/registers.h"
#include "base/memory.h"

/* A number, or an unknown plus a number. Two values with one symbol have the same unknown. */
struct value {
	uint64_t symbol; /* 0 for a plain number */
	uint64_t number;
	uint64_t source; /* the address of a variable that it came from and that another thread may change */
	unsigned width;  /* how many of its low bytes count */
};

static inline struct value value_of_number(uint64_t number)
{
	return (struct value){.number = number, .width = sizeof(number)};
}

static inline bool value_is_known(struct value value, unsigned size)
{
	return !value.symbol && value.width >= size;
}

/* 0 unless all of it is known. */
static inline uint64_t value_address(struct value value)
{
	return value_is_known(value, sizeof(uint64_t)) ? value.number : 0;
}

static inline bool value_equal(struct value a, struct value b)
{
	return a.symbol == b.symbol && a.number == b.number && a.width == b.width;
}

/* A number that was worked out from those two. */
static inline struct value value_derived(uint64_t number, struct value a, struct value b)
{
	struct value value = value_of_number(number);
	value.source = a.source ?: b.source;
	return value;
}

static inline struct value value_plus(struct value value, uint64_t offset)
{
	value.number += offset;
	return value;
}

/* Equal seeds give the same unknown. */
struct value value_unknown(uint64_t seed);

#define EMULATED_STORES_MAX 48

struct emulation {
	uint64_t pc;
	struct value registers[CPU_REGISTERS], flags;
	struct emulated_store {
		uint64_t address;
		unsigned size;
		struct value value;
		bool is_on_stack;
	} stores[EMULATED_STORES_MAX];
	size_t store_count;
	uint64_t lost_start, lost_end; /* a part of the stack that had more stores than there is room for */
	bool is_in_atomic; /* between the load and the store of an atomic change, which any interruption
	                      undoes */
};

/* What the code runs in. */
struct surroundings {
	struct memory *code;
	/* The target's memory. It sets the value's source. */
	struct value (*load)(const struct surroundings *surroundings, uint64_t address, unsigned size);
	uint64_t stack_end; /* of the frames whose variables belong to the thread */
	uint64_t seed;      /* tells one call of a function from another */
};

enum step_kind {
	STEP_ON,
	STEP_BRANCH,
	STEP_JUMP,
	STEP_CALL, /* it has not been made: see emulation_enter_call */
	STEP_RETURN,
	STEP_SYSTEM_CALL,
	STEP_TRAP,
	STEP_UNKNOWN,
};

enum write_kind {
	WRITE_NONE,
	WRITE_STORE,
	WRITE_SWAP,
	WRITE_COMPARE_AND_SWAP,
	WRITE_ADD,
	WRITE_SET_BITS,
	WRITE_CLEAR_BITS,
	WRITE_OTHER,
};

/* What an instruction does to memory, other than pushing onto the stack. */
struct write {
	enum write_kind kind;
	bool is_atomic;
	unsigned size;
	struct value address;
	struct value operand; /* what it stores, tries to store or adds */
	bool may_change;      /* false if it is known to leave the memory as it is */
};

/* What one instruction did. The emulation's pc is then that of the next in the code. */
struct step {
	enum step_kind kind;
	struct value target;    /* of a branch, jump or call */
	bool is_computed;       /* the target is not in the instruction */
	uint64_t slot;          /* the fixed address that the target was read from, or 0 */
	struct value condition; /* whether a branch is taken */
	struct write write;
};

void emulation_init(struct emulation *emulation, const struct registers *registers, uint64_t seed);

bool emulation_is_on_stack(const struct emulation *emulation, const struct surroundings *surroundings,
                           uint64_t address);
struct value emulation_load(const struct emulation *emulation, const struct surroundings *surroundings,
                            uint64_t address, unsigned size);
void emulation_store(struct emulation *emulation, const struct surroundings *surroundings, uint64_t address,
                     unsigned size, struct value value);
/* Its width is 0 if the address is unknown, or nothing can be read there. */
struct value emulation_read(const struct emulation *emulation, const struct surroundings *surroundings,
                            struct value address, unsigned size);
/* Carries out a write that has its address and size, and finds whether it may change what was there. */
void emulation_write(struct emulation *emulation, const struct surroundings *surroundings,
                     struct write *write, struct value old, struct value value);
/* Forgets the stores to that range. */
void emulation_drop_stores(struct emulation *emulation, uint64_t start, uint64_t end);

/* Where two paths meet, what they disagree on becomes unknown. These return whether `into` has changed. */
bool value_join(struct value *into, struct value other, uint64_t seed);
bool emulation_join(struct emulation *into, const struct emulation *other, uint64_t seed);
