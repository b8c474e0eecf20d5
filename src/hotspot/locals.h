/* The objects in the variables of a Java frame. */
#pragma once

#include "hotspot/classes.h"
#include "hotspot/code.h"

struct frame_position {
	uint64_t base;    /* java_cursor_base */
	uint64_t fp_slot; /* where its callee saved the frame pointer, which may hold a variable */
	bool in_heap;     /* it is a virtual thread's, and lies in a stack chunk */
};

/* Replaces the vector's contents with those of code->frames.items[call], by their numbers: `this` is first,
 * and 0 stands for anything but an object. Compiled code has only those that it will use again, and not one
 * that it keeps in a register while it waits for a monitor. If it has done without allocating one, the
 * objects in the fields of all such come after the last variable. The interpreter also has those that it is
 * done with, which a collector may have left stale. The frame is read now, so it must not have returned since
 * the walk. */
void java_frame_variables(struct vm *vm, const struct java_code *code, const struct frame_position *position,
                          size_t call, struct address_vector *variables);

/* False if the frame has an object in that variable, but is done with it. */
bool java_frame_will_use(struct vm *vm, const struct java_code *code, size_t variable);

/* Changes when any variable does, numbers and those of inlined calls included. It may change at other times.
 */
uint64_t java_frame_digest(struct vm *vm, const struct java_code *code,
                           const struct frame_position *position);
