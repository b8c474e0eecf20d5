/* A module's unwind rules, whether or not its linker has indexed them. */
#pragma once

#include "native/modules.h"
#include "native/unwind.h"

struct unwind_rule module_find_rule(struct modules *modules, struct unwinder *unwinder, struct module *module,
                                    uint64_t address, struct arena *arena);
