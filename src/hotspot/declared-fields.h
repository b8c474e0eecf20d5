/* The fields that classes declare, from HotSpot's list for each. Nothing here is cached. */
#pragma once

#include "hotspot/classes.h"

struct declared_field {
	uint32_t name, signature; /* indexes in the class's constant pool */
	uint32_t offset;
	bool is_static;
	bool is_injected; /* the JVM has added it, and the indexes are among the JVM's own symbols */
};
VECTOR_TYPE(declared_fields, struct declared_field);

/* Appends those of this very class. */
void class_list_fields(struct vm *vm, uint64_t klass, struct declared_fields *fields);

/* The offset of one of those, or 0. */
uint32_t class_field_offset(struct vm *vm, uint64_t klass, const char *field);

/* The nearest among `klass` and its superclasses that declares the field, or 0. */
uint64_t class_declaring(struct vm *vm, uint64_t klass, const char *field);
