/* The atomic changes that take more than one instruction. */
#pragma once

#include "arch/aarch64/instruction.h"
#include "arch/emulation.h"

/* GCC, Clang and rustc call helpers such as __aarch64_cas4_acq, which ask whether the CPU has the instruction
 * for the change, and fall back on a loop. They are known by their code, since a stripped library has no
 * names for them. If `function` is one, this gives its instruction. */
bool atomic_helper_at(struct memory *code, uint64_t function, struct instruction *ret);

/* Whether that is the branch by which such a helper falls back. */
bool atomic_helper_branches_at(struct memory *code, uint64_t address);

/* What the instructions from an exclusive load to its store do together. */
struct exclusive_change {
	enum write_kind kind;
	struct operand operand; /* as the registers are at the store */
	bool subtracts;
	bool retries; /* the next instruction goes back to the load if the store has failed */
};

struct exclusive_change exclusive_change_of(struct memory *code, const struct instruction *store);
