/* One decoder for each of musl's objects. musl.c has the order in which they are asked. */
#pragma once

#include "locks/futex-wait.h"

futex_decoder musl_mutex, musl_rwlock, musl_stdio_lock, musl_internal_lock, musl_once, musl_condvar,
	musl_semaphore, musl_barrier, musl_join;

/* For a thread that needs that mutex, but whose call names another word. Returns false, and leaves the wait
 * as it is, unless another thread holds it. */
bool musl_wait_for_mutex(struct futex_wait *futex, uint64_t address);

/* A wait goes by its functions' names. Where a program has none, it goes by whether the layout fits. */
static inline bool is_named_or_fits(const struct futex_wait *futex, const char *const *parts, bool fits)
{
	return futex->entries[0] ? futex_is_in(futex, parts) : fits;
}
