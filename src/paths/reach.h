/* What a function and all that it calls directly can do to a lock, whichever paths they take. This spares a
 * search the calls that cannot matter, and tells what one that it gives up on may hide. */
#pragma once

#include "paths/lock-code.h"

struct reach {
	bool takes, releases; /* some lock of the family */
	bool names_it;        /* it has the address of the sought one, without being given it */
};

struct reach function_reach(struct program *program, uint64_t function, const struct sought_lock *lock);
