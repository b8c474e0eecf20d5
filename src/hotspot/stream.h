/* HotSpot's compressed streams of numbers (UNSIGNED5): field lists, scopes and line tables. */
#pragma once

#include "base/memory.h"

struct vm_stream {
	struct memory *memory;
	uint64_t at;
	unsigned excluded; /* since JDK 20 no byte is 0, and each is one more than its value */
	bool failed;       /* once set, every number reads as 0 */
};

uint32_t vm_stream_next(struct vm_stream *stream);

/* The line of a bytecode index in the line table at the stream's position, or 0. */
int vm_stream_find_line(struct vm_stream *stream, int bci);
