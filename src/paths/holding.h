/* Whether a thread holds a lock that records no owner. It does if, on every path from where it is, its code
 * releases the lock before it takes it. That its stack has the lock's address proves nothing. */
#pragma once

#include "paths/program.h"

/* How code takes and releases one family of locks. The lists have parts of mangled names, and may be NULL. */
struct lock_code {
	const char *const *takes;    /* these have the lock as their first argument, and may fail */
	const char *const *releases; /* the same */
	/* Its other functions. A thread in one of these may come out with any lock of the family. */
	const char *const *others;
	/* Or code changes the lock's word by itself: it swaps a value in, and then stores 0 or subtracts. */
	enum {
		WORD_UNTOUCHED,
		WORD_CLEARED,
		WORD_COUNTED,
	} word;
};

struct sought_lock {
	const struct lock_code *code;
	uint64_t address;
	unsigned word_size;
};

/* False if in doubt. `awaited` is the lock of that family which the thread is known to wait for, or 0. */
bool thread_holds_lock(struct program *program, const struct snapshot_thread *thread,
                       const struct sought_lock *lock, uint64_t awaited);
