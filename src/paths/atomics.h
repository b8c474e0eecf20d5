/* Whether code makes a certain atomic change, as evidence that a variable is a lock. */
#pragma once

#include "paths/explore.h"

/* Whether some path from `pc` changes, in such a way, a variable that may be the one at `address`. */
bool code_changes_atomically(struct program *program, uint64_t pc, uint64_t address,
                             bool (*is_such)(const struct write *write));

/* The address of the first variable that the code would change atomically, if the registers tell it; else 0.
 */
uint64_t code_next_atomic_variable(struct snapshot *snapshot, const struct registers *registers);
