#include "analysis/graph.h"

#define UNSEEN GRAPH_NONE
#define ON_PATH (GRAPH_NONE - 1)

static size_t mark_cycle(struct graph_node *nodes, size_t entry)
{
	size_t lowest = entry;
	for (size_t at = entry; !nodes[at].on_cycle; at = nodes[at].next) {
		nodes[at].on_cycle = true;
		lowest = MIN(lowest, at);
	}
	return lowest;
}

static size_t find_end(struct graph_node *nodes, size_t at)
{
	for (; nodes[at].end == UNSEEN; at = nodes[at].next) {
		nodes[at].end = ON_PATH;
		if (nodes[at].next == GRAPH_NONE)
			return at;
	}
	return nodes[at].end == ON_PATH ? mark_cycle(nodes, at) : nodes[at].end;
}

void graph_resolve(struct graph_node *nodes, size_t count)
{
	for (size_t i = 0; i < count; i++)
		nodes[i] = (struct graph_node){nodes[i].next, UNSEEN, false};
	for (size_t i = 0; i < count; i++) {
		size_t end = find_end(nodes, i);
		for (size_t at = i; at != GRAPH_NONE && nodes[at].end == ON_PATH; at = nodes[at].next)
			nodes[at].end = end;
	}
}
