/* The steps of a walk that depend on where a CPU keeps return addresses. Each CPU has a file cpu-NAME.c. */
#pragma once

#include "stack/snapshot.h"

/* For code that has no table: moves the registers to the caller. */
bool recover_caller(struct snapshot *snapshot, const struct native_site *site, bool innermost,
                    struct memory *stack, struct registers *registers);

enum link {
	LINK_UNKNOWN,
	LINK_TO_CALL,
	LINK_TO_FUNCTION,        /* which has several calls that fit. The registers are as at one of them */
	LINK_TO_LIKELY_FUNCTION, /* the same, but it was called through a pointer, and another may fit as well
	                          */
	LINK_TO_JAVA,            /* no native frame lies between */
};

/* A function that calls no other may have its return address only in a register, which /proc does not give
 * for a blocked thread. This finds the caller, and moves the registers there. `native_method` is the C
 * function that Java has called, or 0. */
enum link recover_link(struct snapshot *snapshot, const struct native_site *site, uint64_t native_method,
                       struct memory *stack, struct registers *registers);
