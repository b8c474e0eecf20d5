#include "analysis/chains.h"

#define UNSEEN CHAIN_END
#define ON_PATH (CHAIN_END - 1)

static size_t mark_cycle(struct chain_link *nodes, size_t entry)
{
	size_t lowest = entry;
	for (size_t at = entry; !nodes[at].on_cycle; at = nodes[at].next) {
		nodes[at].on_cycle = true;
		lowest = MIN(lowest, at);
	}
	return lowest;
}

static size_t find_end(struct chain_link *nodes, size_t at)
{
	for (; nodes[at].end == UNSEEN; at = nodes[at].next) {
		nodes[at].end = ON_PATH;
		if (nodes[at].next == CHAIN_END)
			return at;
	}
	return nodes[at].end == ON_PATH ? mark_cycle(nodes, at) : nodes[at].end;
}

void chains_resolve(struct chain_link *nodes, size_t count)
{
	for (size_t i = 0; i < count; i++)
		nodes[i] = (struct chain_link){nodes[i].next, UNSEEN, false};
	for (size_t i = 0; i < count; i++) {
		size_t end = find_end(nodes, i);
		for (size_t at = i; at != CHAIN_END && nodes[at].end == ON_PATH; at = nodes[at].next)
			nodes[at].end = end;
	}
}
