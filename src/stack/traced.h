/* One step up from native code that has no unwind table, as all of musl is. Its code is followed on paper to
 * its return, which shows where the caller's registers are. */
#pragma once

#include "arch/registers.h"
#include "base/arena.h"
#include "base/memory.h"

struct traced_rule;

/* NULL if no return is found. This is costly, and the same for any frame at that address. */
const struct traced_rule *traced_rule_find(struct memory *code, uint64_t pc, bool is_return_address,
                                           struct arena *arena);

/* Turns a frame's registers into its caller's. They stay as they are unless that leads to a call. */
bool traced_rule_step(const struct traced_rule *rule, struct memory *code, struct memory *stack,
                      struct registers *registers);
