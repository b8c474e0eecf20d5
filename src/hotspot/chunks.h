/* When a virtual thread yields, its frames move to objects in the heap. They come back a few at a time. */
#pragma once

#include "hotspot/threads.h"

struct stack_chunk {
	uint64_t object; /* 0 if there is none */
	uint64_t sp, end;
};

/* The one with the innermost of the frames that a carrier's virtual thread has left in the heap. */
struct stack_chunk chunk_innermost(struct vm *vm, const struct java_thread *carrier);
struct stack_chunk chunk_of_unmounted(struct vm *vm, uint64_t virtual_thread);
struct stack_chunk chunk_parent(struct vm *vm, const struct stack_chunk *chunk);

/* Appends the objects in the thread's own list of locks, which JDK 24 and later keep in its innermost chunk.
 */
void chunk_locked_objects(struct vm *vm, const struct stack_chunk *chunk, struct address_vector *locked);

/* How many collections it is known to have lived through. The JVM puts no frames into a chunk that has been
 * through one, so a thread whose innermost chunk is that old has not yielded since. */
unsigned chunk_age(struct vm *vm, const struct stack_chunk *chunk);
