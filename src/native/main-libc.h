/* Where a target's C library is. */
#pragma once

#include "native/modules.h"

/* The main C library; NULL if it is linked in. It searches the mappings, of which each thread adds some. */
struct module *libc_find(struct modules *modules);

/* Only its symbols can tell. musl's part of it is then the code that has no unwind table. */
bool module_has_musl_linked_in(struct modules *modules, struct module *module);
