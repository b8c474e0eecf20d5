#include "analysis/graph.h"

#define NO_EDGE SIZE_MAX

struct graph_node {
	enum graph_need need;
	size_t obstacles;  /* how many more of its holders must move before it can */
	size_t first_edge; /* of those that lead to it */
};

struct graph_edge {
	size_t waiter;
	size_t next; /* that leads to the same holder */
};

size_t graph_add_node(struct graph *graph, enum graph_need need)
{
	VECTOR_ADD(&graph->nodes, (struct graph_node){need, need == NEEDS_ANY ? 1 : 0, NO_EDGE});
	return graph->nodes.count - 1;
}

void graph_add_edge(struct graph *graph, size_t waiter, size_t holder)
{
	struct graph_node *from = &graph->nodes.items[waiter], *to = &graph->nodes.items[holder];
	VECTOR_ADD(&graph->edges, (struct graph_edge){waiter, to->first_edge});
	to->first_edge = graph->edges.count - 1;
	if (from->need == NEEDS_ALL)
		from->obstacles++;
}

void graph_done(struct graph *graph)
{
	free(graph->nodes.items);
	free(graph->edges.items);
}

void graph_remove_moving(struct graph *graph)
{
	struct graph_node *nodes = graph->nodes.items;
	const struct graph_edge *edges = graph->edges.items;
	_cleanup_(vector_done) VECTOR(size_t) moving = {0};
	for (size_t node = 0; node < graph->nodes.count; node++)
		if (!nodes[node].obstacles)
			VECTOR_ADD(&moving, node);

	for (size_t i = 0; i < moving.count; i++) {
		for (size_t at = nodes[moving.items[i]].first_edge; at != NO_EDGE; at = edges[at].next) {
			size_t waiter = edges[at].waiter;
			if (nodes[waiter].obstacles && --nodes[waiter].obstacles == 0)
				VECTOR_ADD(&moving, waiter);
		}
	}
}

bool graph_is_stuck(const struct graph *graph, size_t node)
{
	return graph->nodes.items[node].obstacles > 0;
}
