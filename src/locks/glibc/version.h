/* Which glibc the target has. */
#pragma once

#include "locks/context.h"

/* As struct libc describes it. */
const char *glibc_identify(struct modules *modules, struct module *module);

/* Whether it is older than 2.`minor`. */
bool glibc_is_before(struct wait_context *context, unsigned minor);
