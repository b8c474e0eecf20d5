/* What can be asked only of code whose instructions all have one size. */
#pragma once

#include "base/memory.h"

/* Where the jump or branch at that address leads, through the procedure linkage table; 0 if there is none. */
uint64_t code_jump_at(struct memory *memory, uint64_t address);
