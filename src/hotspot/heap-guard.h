/* Tells whether a collector may have moved objects during a walk of the heap. It sees only pauses, so under a
 * concurrent collector a verdict also needs two walks that agree. */
#pragma once

#include "hotspot/vm.h"

struct heap_guard {
	uint32_t collections;
	bool collecting;
};

/* Also forgets the cached pages of the heap. */
struct heap_guard heap_guard_begin(struct vm *vm);
/* Whether no collection has been under way at any time since. */
bool heap_guard_holds(struct vm *vm, const struct heap_guard *guard);
