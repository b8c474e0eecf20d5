/* A thread blocked in futex(2), for the decoders of what is built on it. */
#pragma once

#include "locks/decoders.h"

#define FUTEX_ENTRIES_MAX 12

struct futex_wait {
	struct wait_context *context;
	struct snapshot_thread *thread;
	struct wait *wait;
	uint64_t word;
	uint32_t expected;
	int command; /* without its flags */
	bool process_private;
	struct module *libc;
	/* The names of the libc functions that it is in, innermost first, as far as they are known. */
	const char *entries[FUTEX_ENTRIES_MAX + 1];
};

/* Whether the name of one of those functions contains one of these parts. */
bool futex_is_in(const struct futex_wait *futex, const char *const *parts);

/* Whether it waits for one of the locks that libc keeps for itself, which have no owner field. */
bool glibc_is_private_lock(const struct futex_wait *futex);

/* Each returns true if the futex is its kind of object. */
typedef bool futex_decoder(struct futex_wait *futex);
futex_decoder glibc_mutex, glibc_broken_mutex, glibc_rwlock, glibc_condvar, glibc_semaphore, glibc_barrier,
	glibc_join, glibc_stdio_lock, glibc_malloc_lock, glibc_internal_lock, glibc_once, cxx_static_guard;
