/* Repeats a short walk of the heap until no collection falls into it:
 *
 *     struct steady_read read = {vm, &patience_us};
 *     while (steady_read_again(&read))
 *             walk();
 */
#pragma once

#include "hotspot/heap-guard.h"

struct steady_read {
	struct vm *vm;
	uint64_t *patience_us; /* what is left for waiting and repeating; without any, it walks just once */
	bool is_steady;        /* the result, which says whether the last walk can be trusted */
	unsigned walks;
	uint64_t start_us;
	struct heap_guard guard;
};

bool steady_read_again(struct steady_read *read);
