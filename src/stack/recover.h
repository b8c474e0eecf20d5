/* Finds a caller where the unwind tables alone cannot, by looking for its return address on the stack.
 * A word counts only if it follows a call that can have led to this function. */
#pragma once

#include "stack/snapshot.h"

bool recover_is_code(const struct snapshot *snapshot, uint64_t address);

/* /proc does not give a blocked thread's frame pointer, and some functions cannot be unwound without it. */
bool recover_frame_pointer(struct snapshot *snapshot, const struct native_site *site, struct memory *stack,
                           struct registers *registers);

/* For code that has no table: moves the registers to the caller. */
bool recover_caller(struct snapshot *snapshot, const struct native_site *site, bool innermost,
                    struct memory *stack, struct registers *registers);
