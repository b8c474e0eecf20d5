/* Finds the caller of generated code from any of its instructions. HotSpot keeps no unwind tables, and old
 * return addresses litter the stack, so this follows the code to its return and tracks the stack on the way.
 */
#pragma once

#include "base/memory.h"

struct routine {
	uint64_t start, end; /* a jump to anywhere else is a tail call */
	int64_t frame_size;  /* at its calls and safepoint polls, with the return address; 0 if that varies */
	bool dispatches;     /* its computed jumps are tail calls as well */
};

struct position {
	uint64_t pc, sp, fp;
};

/* Moves the position to where the routine will return. Its fp is 0 if that is unknown. */
bool lookahead_to_caller(struct memory *code, struct memory *stack, const struct routine *routine,
                         struct position *position);
