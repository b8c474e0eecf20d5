/* ZGC repairs a reference to a moved object only when the program uses it, so a hung JVM keeps stale ones. */
#pragma once

#include "hotspot/vm.h"

/* Where the object of a coloured reference is now. */
uint64_t zgc_resolve(struct vm *vm, uint64_t reference);

/* The same for an address on a stack or in code, where generational ZGC leaves the colour off. */
uint64_t zgc_resolve_colourless(struct vm *vm, uint64_t address);

/* Whether an address without colour, as on a stack, is or was that of `object`. */
bool zgc_is_same_object(struct vm *vm, uint64_t maybe_stale, uint64_t object);

/* For a word that may be a coloured reference, or anything else: a value that stays the same when a cycle of
 * the collector changes the colour. */
uint64_t zgc_without_colour(struct vm *vm, uint64_t word);
