/* How code takes and releases one family of locks. */
#pragma once

#include "paths/explore.h"

/* What code does to a lock's word by itself. It takes the lock by any other atomic change. */
enum word_release {
	WORD_UNTOUCHED,
	WORD_CLEARED,     /* it stores 0 or clears a bit */
	WORD_SWAPPED_OUT, /* the same, atomically */
	WORD_COUNTED,     /* it subtracts, and several may hold the lock */
};

/* The lists have parts of mangled names, and may be NULL. */
struct lock_code {
	const char *const *takes;    /* these have the lock as their first argument, and may fail */
	const char *const *releases; /* the same */
	/* Its other functions. A thread in one of these may come out with any lock of the family. */
	const char *const *others;
	enum word_release word;
};

struct sought_lock {
	const struct lock_code *code;
	uint64_t address;
	unsigned word_size;
};

/* A key for something that is the same for all locks of the family. */
uint64_t lock_family_key(const struct sought_lock *lock, uint64_t number);

struct lock_use {
	enum {
		USE_NONE,
		USE_TAKES,
		USE_RELEASES,
		USE_OTHER,
	} kind;
	struct value address;
};

/* What a write or a call does to some lock of the same family, which need not be the sought one. */
struct lock_use lock_use_in(const struct sought_lock *lock, const struct path *path,
                            const struct event *event);

/* How many of the innermost frames lie in a call of the family's own functions. */
size_t lock_code_frames(const struct lock_code *code, const struct snapshot_thread *thread);
