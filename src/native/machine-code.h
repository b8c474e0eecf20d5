/* The little that jhang reads of x86-64 instructions. */
#pragma once

#include "base/memory.h"

enum call_kind {
	CALL_NONE,
	CALL_DIRECT,
	CALL_INDIRECT, /* through a register or a computed address, so the target is unknown */
};

/* What kind of call, if any, returns to this address. A direct call's target is followed through the
 * procedure linkage table. */
enum call_kind code_call_before(struct memory *memory, uint64_t return_address, uint64_t *ret_target);

bool code_is_signal_return(struct memory *memory, uint64_t pc);

/* How many bytes the function at `start` sets aside for its variables on entry; 0 if that is not plain. */
uint64_t code_locals_size(struct memory *memory, uint64_t start);

/* Whether an instruction in the range names `address` relative to the instruction pointer. */
bool code_refers_to(struct memory *memory, uint64_t start, uint64_t end, uint64_t address);

/* Whether the short function at `start` ends in a jump to `function`. */
bool code_jumps_to(struct memory *memory, uint64_t start, uint64_t function);
