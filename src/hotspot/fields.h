/* Fields by their names alone, whichever of an object's classes declares them, since a library may have been
 * moved to another package. A field that is missing, or of no object, reads as 0. */
#pragma once

#include "hotspot/heap.h"

/* The field's address, or 0. */
uint64_t object_any_field(struct vm *vm, uint64_t object, const char *field);

static inline uint64_t field_object(struct vm *vm, uint64_t object, const char *field)
{
	return heap_reference_at(vm, object_any_field(vm, object, field));
}

static inline int32_t field_int(struct vm *vm, uint64_t object, const char *field)
{
	uint64_t address = object_any_field(vm, object, field);
	return address ? memory_i32(vm->recent, address) : 0;
}

static inline int64_t field_long(struct vm *vm, uint64_t object, const char *field)
{
	uint64_t address = object_any_field(vm, object, field);
	return address ? (int64_t)memory_u64(vm->recent, address) : 0;
}

/* Whether it has them all. If not, it is of an unknown version, and the debug log says so. */
bool object_has_fields(struct vm *vm, uint64_t object, const char *const *fields);

/* The object at the end of a path of fields such as "pool.idle.first", or 0. */
uint64_t object_follow(struct vm *vm, uint64_t object, const char *path);
/* The signed number of 4 or 8 bytes there. If there is no such field, returns false and leaves `ret`. */
bool object_follow_number(struct vm *vm, uint64_t object, const char *path, size_t size, int64_t *ret);
