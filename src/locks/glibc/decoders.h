/* One decoder for each of glibc's objects. glibc.c has the order in which they are asked. */
#pragma once

#include "locks/futex-wait.h"

futex_decoder glibc_mutex, glibc_ownerless_mutex, glibc_rwlock, glibc_condvar, glibc_semaphore, glibc_barrier,
	glibc_join, glibc_stdio_lock, glibc_malloc_lock, glibc_internal_lock, glibc_once;

/* As struct libc describes it. */
bool glibc_condvar_mutex(struct wait_context *context, const struct snapshot_thread *thread,
                         struct companion_mutex *ret);

/* In a program that has glibc linked in, nothing but the layout shows a mutex. So its owner must be a thread
 * of the process. */
futex_decoder glibc_linked_in_mutex;
