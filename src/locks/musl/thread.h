/* musl's record of a thread. These are as struct libc describes them. */
#pragma once

#include "native/modules.h"

uint64_t musl_thread_around(struct modules *modules, struct module *libc, uint64_t field);
pid_t musl_thread_tid(struct modules *modules, struct module *libc, uint64_t pthread);
