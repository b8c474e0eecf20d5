/* The Java objects that a thread's methods work on. hotspot/locals.h has the limits. */
#pragma once

#include "hotspot/classes.h"
#include "stack/calls.h"

/* Appends the objects in the call's variables. */
void java_call_objects(struct vm *vm, const struct java_call *call, struct address_vector *objects);

/* java_frame_variables, and java_frame_digest of the frame that the call lies in. */
void java_call_variables(struct vm *vm, const struct java_call *call, struct address_vector *variables);
uint64_t java_call_digest(struct vm *vm, const struct java_call *call);

/* The first object of that class, or of a subclass, in the innermost method that has one and whose name
 * starts with one of the prefixes; or 0. */
uint64_t stack_find_object(struct vm *vm, const struct snapshot_thread *thread, const char *const *methods,
                           const char *class);
/* The first object with such a field in the variables of the calls whose names contain `part`, or 0. */
uint64_t stack_find_by_field(struct vm *vm, const struct snapshot_thread *thread, const char *part,
                             const char *field);
