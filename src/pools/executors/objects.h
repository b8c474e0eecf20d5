/* Short ways to read the objects of executors. A field may be of any of the object's classes. One that is
 * missing, or of no object, reads as 0. */
#pragma once

#include "hotspot/fields.h"
#include "locks/context.h"

#define CONCURRENT "java.util.concurrent."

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

static inline const char *object_class_name(struct vm *vm, uint64_t object)
{
	return object ? class_name(vm, object_class(vm, object)) : NULL;
}

/* Whether it has them all. If not, it is of an unknown version, and the debug log says so. */
bool object_has_fields(struct vm *vm, uint64_t object, const char *const *fields);

struct reference_fields object_references(struct wait_context *context, uint64_t object);

/* Appends the objects in `count` elements of an array, from `first` on and around its end. */
void array_list_ring(struct vm *vm, uint64_t array, size_t first, size_t count, struct address_vector *items);

/* No list of tasks grows beyond this. */
#define TASKS_MAX (256 * KIB)
