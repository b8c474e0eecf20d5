/* The objects in the variables of a Java frame. */
#pragma once

#include "hotspot/classes.h"
#include "hotspot/code.h"

struct frame_position {
	uint64_t base;    /* java_cursor_base */
	uint64_t fp_slot; /* where its callee saved the frame pointer, in which compiled code keeps a variable
	                   */
	bool in_heap;     /* it is a virtual thread's, and lies in a stack chunk */
};

/* Appends those of code->frames.items[call], `this` first. Compiled code has only those that it will use
 * again. The interpreter also has those that it will not, which a collector may have left stale. The frame
 * is read now, so it must not have returned since the walk. */
void java_frame_objects(struct vm *vm, const struct java_code *code, const struct frame_position *position,
                        size_t call, struct address_vector *objects);
