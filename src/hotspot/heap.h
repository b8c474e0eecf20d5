/* Java objects, named by their addresses. While a collector moves them any address may be junk, so each
 * read checks the object's class first, and gives 0 or NULL if that is not as expected. */
#pragma once

#include "hotspot/classes.h"

/* The object in a VM structure's field, which depending on the version holds it or a handle to it. */
uint64_t heap_root(struct vm *vm, uint64_t base, const char *field);
/* Where that reference is kept, as heap_handle takes it; 0 for a handle that is not made yet. */
uint64_t heap_root_slot(struct vm *vm, uint64_t base, const char *field);
/* The object that a handle's slot holds. */
uint64_t heap_handle(struct vm *vm, uint64_t slot);
/* The object that a field or array element at that address refers to. */
uint64_t heap_reference_at(struct vm *vm, uint64_t address);
uint64_t heap_widen(struct vm *vm, uint32_t narrow);
/* Whether an address from a stack, which a collector may not have updated yet, means that object. */
bool heap_is_same_object(struct vm *vm, uint64_t from_stack, uint64_t object);
/* The same for a slot of a frame, which is narrow if a compiler, or a collection of its chunk, has made it
 * so. */
bool heap_slot_holds(struct vm *vm, uint64_t slot, uint64_t object);

uint64_t object_class(struct vm *vm, uint64_t object);
static inline const char *object_class_name(struct vm *vm, uint64_t object)
{
	return object ? class_name(vm, object_class(vm, object)) : NULL;
}
bool object_is(struct vm *vm, uint64_t object, const char *class);
/* Its class's name, or for a java.lang.Class that of the class it stands for. */
const char *object_describe(struct vm *vm, uint64_t object);

/* The address of a field that `class` declares. NULL for `class` means the object's own. */
uint64_t object_field(struct vm *vm, uint64_t object, const char *class, const char *field);
#define object_reference(vm, object, class, field) \
	heap_reference_at(vm, object_field(vm, object, class, field))
#define object_number(vm, object, class, field, size) \
	memory_number((vm)->recent, object_field(vm, object, class, field), size)

/* How many collections have begun, as of the cached pages. */
uint32_t heap_collections(struct vm *vm);

uint32_t array_length(struct vm *vm, uint64_t array);
uint64_t array_reference(struct vm *vm, uint64_t array, size_t index);
int32_t array_int(struct vm *vm, uint64_t array, size_t index);

/* A java.lang.String or a char[], as UTF-8 in the report's arena. */
const char *object_text(struct vm *vm, uint64_t object);

/* Whether it has an ObjectMonitor, as it does once a thread has had to wait for it. */
bool object_has_monitor(struct vm *vm, uint64_t object);
/* The object that an ObjectMonitor belongs to. */
uint64_t monitor_object(struct vm *vm, uint64_t monitor);
