/* One step up a native stack, by the DWARF unwind tables of a module. */
#pragma once

#include "arch/registers.h"
#include "native/module.h"

struct unwinder;

struct unwinder *unwinder_new(void);
void unwinder_free(struct unwinder *unwinder);

/* How to step from one address. Looking it up is the costly part, so callers keep it. */
struct unwind_rule {
	uint64_t function_start, function_end; /* 0 if no table covers the address */
	void *state;
};

/* `image` is memory in which the module lies. */
struct unwind_rule unwinder_find_rule(struct unwinder *unwinder, struct memory *image,
                                      const struct module *module, uint64_t address, struct arena *arena);

/* Turns a frame's registers into its caller's. Returns 0 at the outermost frame and 1 otherwise,
 * -ENODATA if the rule needs a register that is not known, and -EFAULT if the stack cannot be read. */
int unwinder_step(struct unwinder *unwinder, const struct unwind_rule *rule, struct memory *stack,
                  struct registers *registers);
