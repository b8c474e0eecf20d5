/* Whether a thread spins on a hand-made lock: with memory as it is, no path leaves its loop or changes
 * anything, and with the lock's word released, it would go on. */
#pragma once

#include "paths/program.h"

struct spin_word {
	uint64_t address, value;
	unsigned size;
	uint64_t exit; /* where the thread gets to once it has the lock, or 0 */
};

bool thread_spins(struct program *program, const struct snapshot_thread *thread, struct spin_word *ret);
