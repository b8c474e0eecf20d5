/* Chains and cycles where each node has at most one edge: from a thread to the owner that a report follows.
 */
#pragma once

#include "base/macros.h"

#define CHAIN_END SIZE_MAX

struct chain_link {
	size_t next; /* or CHAIN_END */
	/* Filled in by chains_resolve. */
	size_t end; /* the last node of its chain, or the lowest node of the cycle that the chain runs into */
	bool on_cycle;
};

/* Takes linear time. */
void chains_resolve(struct chain_link *nodes, size_t count);
