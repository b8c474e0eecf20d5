/* The fields and methods that instructions name. */
#pragma once

#include "hotspot/instructions.h"

struct member {
	uint64_t klass; /* 0 if the JVM has not yet needed it */
	uint64_t user;  /* the class that names it, which is tried instead */
	const char *name;
	bool is_reference;          /* a field whose type is a class */
	uint64_t symbol, signature; /* HotSpot's unique records of its name and type */
};

/* The name is put in the arena, and is NULL if it cannot be read. */
struct member member_named_by(struct vm *vm, uint64_t method, const struct bytecode *bytecode,
                              struct arena *arena);
/* The object in a static field that is a reference, or 0. */
uint64_t member_static_object(struct vm *vm, const struct member *member);
/* The method that its class declares or inherits, or 0. */
uint64_t member_method(struct vm *vm, const struct member *member);
