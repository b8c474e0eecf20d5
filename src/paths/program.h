/* The functions of a target's native code, and what its calls lead to. */
#pragma once

#include "stack/snapshot.h"

struct function_range {
	uint64_t start, end;
};

struct program {
	struct snapshot *snapshot;
	size_t steps_left; /* of all code that is followed with it */
	struct map callees, functions;
	struct map facts, reaches; /* as reach.c keeps them */
	struct arena arena;
};

enum callee_kind {
	CALLEE_UNKNOWN,
	CALLEE_APPLICATION,
	CALLEE_RUNTIME, /* of the system or the JVM, which takes none of the application's locks by itself */
	CALLEE_FAILS,   /* it aborts or throws */
	CALLEE_LEAVES,  /* it ends the thread or the process, or jumps away, as a healthy program may */
};

struct callee {
	enum callee_kind kind;
	const char *name; /* mangled; NULL if it has none */
	uint64_t address; /* 0 if it is not known */
};

void program_init(struct program *program, struct snapshot *snapshot);
void program_done(struct program *program);

/* `slot` is the fixed address that the call read its target from, or 0. */
struct callee program_callee(struct program *program, uint64_t target, uint64_t slot);

/* The function around the address, by the unwind tables. Where there are none, it is all of memory. */
struct function_range program_function_at(struct program *program, uint64_t address);

static inline bool function_holds(struct function_range function, uint64_t address)
{
	return address >= function.start && address < function.end;
}

bool program_is_constant(struct program *program, uint64_t address);
