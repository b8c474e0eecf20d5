/* When a virtual thread yields, its frames move to objects in the heap. They come back a few at a time. */
#pragma once

#include "hotspot/threads.h"

struct stack_chunk {
	uint64_t object; /* 0 if there is none */
	uint64_t sp, end;
};

/* The one with the innermost of the frames that a carrier's virtual thread has left in the heap. */
struct stack_chunk chunk_innermost(struct vm *vm, const struct java_thread *carrier);
struct stack_chunk chunk_parent(struct vm *vm, const struct stack_chunk *chunk);
