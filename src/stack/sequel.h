/* What a function can do next, as its code tells. The question is whether it can block while the return
 * address of an earlier call is still in place. Each CPU has a file sequel-NAME.c. */
#pragma once

#include "stack/snapshot.h"

/* From least to most doubt. */
enum sequel {
	SEQUEL_OVERWRITES, /* every path comes to a call that puts its return address in that slot */
	SEQUEL_MAY_RETURN, /* or else leaves the function, with no transfer on the way */
	SEQUEL_UNSURE,
};

/* Where on the stack a frame has return addresses. */
struct return_slots {
	uint64_t own, callee;
};

/* From the instruction that its call returns to. */
enum sequel sequel_of_call(struct snapshot *snapshot, uint64_t return_address, struct return_slots slots);
/* From its first instruction, if it is entered again at the same depth. */
enum sequel sequel_of_entry(struct snapshot *snapshot, uint64_t entry, struct return_slots slots);
