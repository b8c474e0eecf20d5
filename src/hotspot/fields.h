/* The fields of classes that are not known beforehand: a lambda, a wrapper, a library under another package's
 * name. */
#pragma once

#include "hotspot/classes.h"

struct reference_field {
	uint32_t offset;
	bool holds_task; /* it is declared as a Runnable or a Callable */
};

struct reference_fields {
	const struct reference_field *items;
	size_t count;
};

/* The fields in which its instances refer to objects other than arrays of numbers, inherited ones too. */
struct reference_fields class_reference_fields(struct vm *vm, uint64_t klass, struct arena *arena);

/* The address of the object's field of that name, whichever of its classes declares it; or 0. */
uint64_t object_any_field(struct vm *vm, uint64_t object, const char *field);

/* The nearest among `klass` and its superclasses whose name ends so, or 0. */
uint64_t class_ancestor_ending(struct vm *vm, uint64_t klass, const char *suffix);

/* The address of a static field that this very class declares, or 0. */
uint64_t class_static_field(struct vm *vm, uint64_t klass, const char *field);

int32_t array_int(struct vm *vm, uint64_t array, size_t index);
