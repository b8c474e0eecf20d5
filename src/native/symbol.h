#pragma once

#include "base/arena.h"

struct symbol {
	const char *name; /* mangled */
	uint64_t address, size;
};

enum symbol_kind {
	SYMBOL_ANY,
	SYMBOL_VARIABLE, /* much quicker to find by name, as most symbols are functions */
	SYMBOL_KINDS,
};

/* C++ and Rust names made readable. Any name loses suffixes such as ".cold" and becomes valid UTF-8. */
const char *demangle(struct arena *arena, const char *name);
