/* Java methods. A `method` is the address of HotSpot's record of one. */
#pragma once

#include "hotspot/classes.h"

#define BCI_UNKNOWN INT32_MIN

/* The frame for a bytecode index in a method, or NULL if that is no method. */
struct frame *method_frame(struct vm *vm, uint64_t method, int bci);
uint64_t method_class(struct vm *vm, uint64_t method);
bool method_is_native(struct vm *vm, uint64_t method);
/* The C function that a native method is bound to. */
uint64_t method_native_function(struct vm *vm, uint64_t method);
/* The index for an interpreter's pointer into the method's bytecodes, or BCI_UNKNOWN. */
int method_bci(struct vm *vm, uint64_t method, uint64_t bytecode_pointer);
