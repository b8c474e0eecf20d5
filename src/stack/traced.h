/* One step up from native code that has no unwind table, as all of musl is. Its code is followed on paper to
 * its return, which shows where the caller's registers are. */
#pragma once

#include "arch/registers.h"
#include "base/arena.h"
#include "base/memory.h"
#include "base/vector.h"

/* A register's value plus an offset, or the word that lies there. */
struct origin {
	bool is_known, is_loaded;
	enum cpu_register base;
	int64_t offset;
};

/* Where each of the caller's registers comes from. */
struct traced_rule {
	struct origin of[CPU_REGISTERS];
};

/* NULL if no return is found. This is costly, and the same for any frame at that address. */
const struct traced_rule *traced_rule_find(struct memory *code, uint64_t pc, bool is_return_address,
                                           struct arena *arena);

/* For a function that never returns, such as abort: by following it from its start to that call instead. */
const struct traced_rule *traced_rule_from_start(struct memory *code, uint64_t function,
                                                 uint64_t return_address, struct arena *arena);

/* The caller's registers, as far as they follow from the frame's. */
struct registers traced_rule_apply(const struct traced_rule *rule, struct memory *stack,
                                   const struct registers *registers);

/* Turns a frame's registers into those. They stay as they are unless that leads to a call. */
bool traced_rule_step(const struct traced_rule *rule, struct memory *code, struct memory *stack,
                      struct registers *registers);

/* What a frame that is in a call will go on to give that function as its first argument, or 0. The code must
 * pass a value that the frame already has. */
uint64_t traced_next_argument(struct memory *code, struct memory *stack, const struct registers *frame,
                              uint64_t function);

struct traced_call {
	uint64_t return_address;
	uint64_t target; /* 0 for a system call, or for one through a pointer */
	int64_t frame_size;
	struct origin own_return; /* of the function that makes it */
};
VECTOR_TYPE(traced_calls, struct traced_call);

/* Adds the calls of a function and of those that it jumps to, on a CPU whose calls push nothing. */
void traced_calls_find(struct memory *code, uint64_t function, struct traced_calls *calls);
