/* Reads along a path of fields such as "pool.idle.first", each of which any of an object's classes may
 * declare. */
#pragma once

#include "hotspot/fields.h"
#include "locks/context.h"

/* The object at its end, or 0. */
uint64_t object_follow(struct vm *vm, uint64_t object, const char *path);
/* The signed number of 4 or 8 bytes at its end. If there is no such field, returns false and leaves `ret`. */
bool object_follow_number(struct vm *vm, uint64_t object, const char *path, size_t size, int64_t *ret);

/* Appends the objects in all its fields. */
void object_add_referents(struct wait_context *context, uint64_t object, struct address_vector *referents);
