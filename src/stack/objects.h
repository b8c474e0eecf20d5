/* The Java objects that a thread's methods work on. hotspot/locals.h has the limits. */
#pragma once

#include "hotspot/classes.h"
#include "stack/calls.h"

/* Appends the objects in the variables of stack_frame_calls(frame)->items[call]. A native frame has none. */
void stack_frame_objects(struct vm *vm, const struct stack_frame *frame, size_t call,
                         struct address_vector *objects);

/* java_frame_variables and java_frame_digest, for a frame of a stack. */
void stack_frame_variables(struct vm *vm, const struct stack_frame *frame, size_t call,
                           struct address_vector *variables);
uint64_t stack_frame_digest(struct vm *vm, const struct stack_frame *frame);

/* The first object of that class, or of a subclass, in the innermost method that has one and whose name
 * starts with one of the prefixes; or 0. */
uint64_t stack_find_object(struct vm *vm, const struct snapshot_thread *thread, const char *const *methods,
                           const char *class);
/* The first object with such a field in the variables of the calls whose names contain `part`, or 0. */
uint64_t stack_find_by_field(struct vm *vm, const struct snapshot_thread *thread, const char *part,
                             const char *field);
