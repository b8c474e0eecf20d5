/* Finds a caller where the unwind tables alone cannot, by looking for its return address on the stack.
 * A word counts only if it follows a call that can have led to this function. */
#pragma once

#include "stack/snapshot.h"

bool recover_is_code(const struct snapshot *snapshot, uint64_t address);
/* As code_call_before, for a word that may be anything. */
enum call_kind recover_call_before(struct snapshot *snapshot, uint64_t address, uint64_t *ret_target);
/* A function's last act can be a jump to another, which then returns to the first one's caller. */
bool recover_leads_to(struct snapshot *snapshot, uint64_t called, uint64_t function);
/* Where on the stack a frame with that rule and those registers has its return address; or 0. */
uint64_t recover_return_slot(struct snapshot *snapshot, const struct unwind_rule *rule,
                             struct registers registers);

/* /proc does not give a blocked thread's frame pointer, and some functions cannot be unwound without it. */
bool recover_frame_pointer(struct snapshot *snapshot, const struct native_site *site, struct memory *stack,
                           struct registers *registers);
