/* What an object refers to, where its class is not known beforehand: a lambda, a task or a wrapper. */
#pragma once

#include "hotspot/heap.h"

struct reference_field {
	uint32_t offset;
	bool holds_task; /* it is declared as a Runnable or a Callable */
};

struct reference_fields {
	const struct reference_field *items;
	size_t count;
};

/* The fields in which it refers to objects other than arrays of numbers, inherited ones too. The list lasts
 * until vm_refresh. */
struct reference_fields object_references(struct vm *vm, uint64_t object);

/* Appends the objects in all those fields. */
void object_add_referents(struct vm *vm, uint64_t object, struct address_vector *referents);
