/* Loaded classes and their methods. A `klass` or `method` is the address of HotSpot's record of one. */
#pragma once

#include "hotspot/vm.h"

/* With dots, in the report's arena. NULL if the address is no class, which makes this a check as well. */
const char *class_name(struct vm *vm, uint64_t klass);

/* The class of that name among `klass` and its superclasses, or 0. */
uint64_t class_ancestor(struct vm *vm, uint64_t klass, const char *name);

/* The direct subclass of that name, or 0. */
uint64_t class_subclass(struct vm *vm, uint64_t klass, const char *name);
/* The class of that name which the boot loader has loaded, or 0. It needs JDK 17 or later, and the first
 * search takes milliseconds. */
uint64_t class_of_jdk(struct vm *vm, const char *name);

/* The offset of a field that this very class declares, or that the JVM has added to it; or 0. */
uint32_t class_field_offset(struct vm *vm, uint64_t klass, const char *field);

VECTOR_TYPE(address_vector, uint64_t);
/* The classes whose static initialiser is running. `any_class` leads to all the others. */
void classes_being_initialised(struct vm *vm, uint64_t any_class, struct address_vector *classes);

#define BCI_UNKNOWN INT32_MIN

/* The frame for a bytecode index in a method, or NULL if that is no method. */
struct frame *method_frame(struct vm *vm, uint64_t method, int bci);
bool method_is_native(struct vm *vm, uint64_t method);
/* The index for an interpreter's pointer into the method's bytecodes, or BCI_UNKNOWN. */
int method_bci(struct vm *vm, uint64_t method, uint64_t bytecode_pointer);
