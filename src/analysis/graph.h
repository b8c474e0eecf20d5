/* Chains and cycles in a graph whose every node has at most one edge, as a thread waits for one thing. */
#pragma once

#include "base/macros.h"

#define GRAPH_NONE SIZE_MAX

struct graph_node {
	size_t next; /* or GRAPH_NONE */
	/* Filled in by graph_resolve. */
	size_t end; /* the last node of its chain, or the lowest node of the cycle that the chain runs into */
	bool on_cycle;
};

/* Takes linear time. */
void graph_resolve(struct graph_node *nodes, size_t count);
