/* The functions of the C library in which a thread waits, for a dump that gives nothing but their names. */
#pragma once

#include "postmortem/dumps/dump.h"

struct native_wait {
	enum wait_kind kind;
	bool timed;
	const char *argument; /* the one that has the awaited object, as gdb prints it; or NULL */
	const char *const *functions;
};

/* NULL if it is no such function. */
const struct native_wait *native_wait_in(const struct frame *frame);

/* Sets the thread's `wait` from its innermost frames. Returns false if they show none. */
bool native_wait_decode(struct dump_thread *thread);
