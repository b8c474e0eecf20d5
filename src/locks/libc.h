/* Which C library the target has. */
#pragma once

#include "native/module.h"

/* "glibc 2.36", "musl" or NULL. The report is told if its locks cannot be read. */
const char *libc_identify(struct modules *modules);

/* The tid of a pthread_t: 0 if the thread has ended, and -ENOENT if the address is no pthread_t. */
pid_t libc_thread_tid(struct modules *modules, uint64_t pthread);
