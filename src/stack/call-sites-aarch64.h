/* Which native functions call which, as their code shows. */
#pragma once

#include "stack/snapshot.h"

struct call_site {
	uint64_t return_address;
	struct unwind_rule rule;
};
VECTOR_TYPE(call_sites, struct call_site);

/* Whether the function that holds `address` is the one that starts at `callee`, or can end in a jump to it.
 */
bool function_can_become(struct snapshot *snapshot, uint64_t address, uint64_t callee);

/* The calls that can lead to `callee`, in the function that holds `address` and in all that it can become. */
const struct call_sites *function_calls_to(struct snapshot *snapshot, uint64_t address, uint64_t callee);

/* The calls of `callee` itself, in all the code that is mapped with `address`. None if that is too much to
 * read. */
const struct call_sites *mapping_calls_to(struct snapshot *snapshot, uint64_t address, uint64_t callee);

/* The rule for any address, which is zeroed if no table covers it. */
struct unwind_rule call_rule_at(struct snapshot *snapshot, uint64_t address, struct arena *arena);
