#pragma once

#include "hotspot/vm.h"

/* Tells objects apart, and stays the same until the object is moved. */
static inline uint64_t object_identity(const struct vm *vm, uint64_t object)
{
	/* The older ZGC changes these bits of every address in each cycle. */
	const uint64_t colours = UINT64_C(0x3f) << 42;
	return vm->zgc && !vm->generational_zgc ? object & ~colours : object;
}
