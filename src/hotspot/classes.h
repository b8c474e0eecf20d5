/* Loaded classes and how they are related. A `klass` is the address of HotSpot's record of one. */
#pragma once

#include "hotspot/vm.h"

/* With dots, in the report's arena. NULL if the address is no class, which makes this a check as well. */
const char *class_name(struct vm *vm, uint64_t klass);

/* False for a class of arrays. */
bool class_has_fields(struct vm *vm, uint64_t klass);

uint64_t class_super(struct vm *vm, uint64_t klass);

/* Visits `klass` and then its superclasses. The bound ends a ring in a damaged target. */
#define ANCESTORS_MAX 256
#define FOREACH_ANCESTOR(each, vm, klass)                                                     \
	for (uint64_t each = (klass), each##_depth = 0; each && each##_depth < ANCESTORS_MAX; \
	     each##_depth++, each = class_super(vm, each))

/* The nearest of those that has this name, or whose name ends so; or 0. */
uint64_t class_ancestor(struct vm *vm, uint64_t klass, const char *name);
uint64_t class_ancestor_ending(struct vm *vm, uint64_t klass, const char *suffix);

/* Whether the class implements that interface, itself or through others. */
bool class_implements(struct vm *vm, uint64_t klass, const char *interface);

/* The direct subclass of that name, or 0. */
uint64_t class_subclass(struct vm *vm, uint64_t klass, const char *name);
/* The class of that name which the boot loader has loaded, or 0. It needs JDK 17 or later, and the first
 * search takes milliseconds. */
uint64_t class_of_jdk(struct vm *vm, const char *name);

VECTOR_TYPE(address_vector, uint64_t);
/* The classes whose static initialiser is running. `any_class` leads to all the others. */
void classes_being_initialised(struct vm *vm, uint64_t any_class, struct address_vector *classes);
