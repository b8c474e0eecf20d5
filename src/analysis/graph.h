/* Which nodes of a graph can never move. A node waits for others, and needs all of them to move or any one.
 */
#pragma once

#include "base/vector.h"

enum graph_need {
	NEEDS_ALL, /* so with no edges it can move */
	NEEDS_ANY, /* so with no edges it never can */
};

/* Nodes are numbered as they are added. A zeroed graph is empty. */
struct graph {
	VECTOR(struct graph_node) nodes;
	VECTOR(struct graph_edge) edges;
};

size_t graph_add_node(struct graph *graph, enum graph_need need);
void graph_add_edge(struct graph *graph, size_t waiter, size_t holder);
void graph_done(struct graph *graph);

/* Removes every node that can move, again and again, in linear time. Call it once, when all are added. */
void graph_remove_moving(struct graph *graph);
/* Whether the node is left after that. */
bool graph_is_stuck(const struct graph *graph, size_t node);
