/* The registers and variables of a thread's frames in the application's native code. A walk keeps them only
 * where that code may have to be followed. */
#pragma once

#include "arch/registers.h"
#include "base/map.h"
#include "base/memory.h"
#include "base/vector.h"

struct kept_frame {
	size_t index; /* in the thread's stack */
	struct registers registers;
	uint64_t caller_sp; /* 0 if the walk did not get past it */
};

struct kept_stack {
	VECTOR(struct kept_frame) frames; /* innermost first */
	/* The part of the stack that they lie in, as it was copied. */
	uint64_t start;
	uint8_t *bytes;
	size_t size;
	/* What was learnt from following the code, which holds for as long as this copy does. */
	struct map releases, answers;
};

/* NULL once it has enough. */
struct kept_frame *kept_stack_add(struct kept_stack *kept, size_t index, const struct registers *registers);
/* Call it once all frames are added. */
void kept_stack_copy(struct kept_stack *kept, struct memory *stack);
void kept_stack_free(struct kept_stack *kept);
