/* AArch64's unwind tables mark where a return address is signed. libunwind before 1.7 gives up on a table
 * with such a mark, and jhang strips every signature anyway, so libunwind is shown the tables without them.
 */
#pragma once

#include "base/memory.h"
#include "base/vector.h"

VECTOR_TYPE(signing_marks, uint64_t);

/* Replaces the list with the addresses of the marks among the table's instructions in that range. */
void signing_marks_find(struct signing_marks *marks, struct memory *memory, uint64_t start, uint64_t end);

/* Turns those in a copy of the bytes at `address` into instructions that do nothing. */
void signing_marks_hide(const struct signing_marks *marks, uint64_t address, void *bytes, size_t size);
