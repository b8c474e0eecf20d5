/* Whether a thread spins on a hand-made lock: with memory as it is, no path leaves its loop or changes
 * anything, and with the lock's word released, it would go on. */
#pragma once

#include "paths/program.h"

struct spin_word {
	uint64_t address, value;
	unsigned size;
	uint64_t exit;       /* where the thread gets to once the word is released, or 0 */
	bool has_other_exit; /* a flag may end the loop too */
};

bool thread_spins(struct program *program, const struct snapshot_thread *thread, struct spin_word *ret);
