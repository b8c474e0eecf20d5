/* A thread blocked in futex(2), for the decoders of what is built on it. */
#pragma once

#include "locks/context.h"

#define FUTEX_ENTRIES_MAX 12

struct futex_wait {
	struct wait_context *context;
	struct snapshot_thread *thread;
	struct wait *wait;
	uint64_t word;
	uint32_t expected;
	int command; /* without its flags */
	bool process_private;
	struct module *libc; /* the part of the C library that the thread is in */
	/* The names of the libc functions that it is in, innermost first, as far as they are known. */
	const char *entries[FUTEX_ENTRIES_MAX + 1];
};

/* Whether the name of one of those functions contains one of these parts. */
bool futex_is_in(const struct futex_wait *futex, const char *const *parts);

/* How many of the innermost frames are the C library's. In a program that has musl linked in, it is the code
 * with no unwind table. */
size_t libc_frame_count(const struct snapshot_thread *thread);
/* Where those end. Their variables lie between the stack pointer and there. */
uint64_t libc_frames_end(const struct snapshot_thread *thread);

/* The variable that the C library's caller passed to it first, or 0 if its code does not name one. If the
 * function that it called has a name, that must contain one of these parts. */
uint64_t futex_passed_variable(const struct futex_wait *futex, const char *const *parts);

/* Returns true if the futex is its kind of object. */
typedef bool futex_decoder(struct futex_wait *futex);
