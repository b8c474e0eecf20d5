#pragma once

#include "stack/snapshot.h"

/* A hash of where it is, which leaves out the innermost frames of runtimes and standard libraries, `skip`
 * frames more, and the position in the innermost function that remains. 0 if there is no such function. */
uint64_t stack_place(const struct snapshot_thread *thread, size_t skip);
