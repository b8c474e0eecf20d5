#pragma once

#include "locks/futex.h"

/* The tid of a pthread_t: 0 if the thread has ended, and -ENOENT if the address is no pthread_t. */
pid_t glibc_thread_tid(struct modules *modules, struct module *libc, uint64_t pthread);

/* Whether it waits for one of the locks that libc keeps for itself, which have no owner field. */
bool glibc_is_private_lock(const struct futex_wait *futex);
