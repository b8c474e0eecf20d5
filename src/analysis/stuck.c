#include "analysis/stuck.h"

#include "analysis/graph.h"
#include "base/hash.h"

/* The holders of one lock together. Its waiters share this node, or n of each would take n * n edges. */
struct holders {
	size_t node;
	pid_t followed; /* once it was looked for */
};

/* A thread that may be stuck. Most plainly are not, and need no node of their own. */
struct candidate {
	const struct wait *wait;
	size_t node;
};

struct wait_graph {
	struct graph graph;
	size_t moves;       /* a node that stands for every other thread */
	struct map by_tid;  /* to a struct candidate */
	struct map holders; /* by holders_key() */
};

static void wait_graph_done(struct wait_graph *waits)
{
	graph_done(&waits->graph);
	map_done(&waits->by_tid);
	map_done(&waits->holders);
}

static size_t node_of(const struct wait_graph *waits, pid_t tid)
{
	const struct candidate *candidate = map_get(&waits->by_tid, tid);
	return candidate ? candidate->node : waits->moves;
}

/* Decoders give the waiters of one lock the same list. */
static uint64_t holders_key(const struct wait *wait)
{
	return hash_number(hash_number(HASH_START, (uintptr_t)wait->owners.items), wait->any_owner_will_do);
}

static struct holders *holders_of(struct wait_graph *waits, const struct wait *wait)
{
	struct holders *holders;
	if (MAP_RECALL(&waits->holders, holders_key(wait), holders))
		return holders;
	holders->node = graph_add_node(&waits->graph, wait->any_owner_will_do ? NEEDS_ANY : NEEDS_ALL);
	FOREACH (tid, wait->owners)
		graph_add_edge(&waits->graph, holders->node, node_of(waits, *tid));
	return holders;
}

static bool may_be_stuck(const struct wait *wait)
{
	return wait && !wait->timed && !wait->has_way_out &&
	       (wait->owners.count || wait->owner || wait_owner_is_lost(wait));
}

static void add_wait(struct wait_graph *waits, pid_t tid, const struct wait *wait)
{
	const struct holders *holders = wait && wait->owners.count ? holders_of(waits, wait) : NULL;
	if (!may_be_stuck(wait))
		return;
	size_t node = node_of(waits, tid);
	if (holders)
		graph_add_edge(&waits->graph, node, holders->node);
	else if (wait->owner)
		graph_add_edge(&waits->graph, node, node_of(waits, wait->owner));
	else /* Its owner is lost, and nothing removes an edge to itself. */
		graph_add_edge(&waits->graph, node, node);
}

static bool is_stuck(const struct wait_graph *waits, pid_t tid)
{
	return graph_is_stuck(&waits->graph, node_of(waits, tid));
}

static pid_t first_stuck_owner(const struct wait_graph *waits, const struct wait *wait)
{
	FOREACH (tid, wait->owners)
		if (is_stuck(waits, *tid))
			return *tid;
	return 0;
}

static pid_t likeliest_to_serve(const struct wait_graph *waits, const struct wait *wait, bool all_are_stuck)
{
	pid_t fellow_waiter = 0;
	FOREACH (tid, wait->owners) {
		if (is_stuck(waits, *tid) != all_are_stuck)
			continue;
		const struct candidate *owner = map_get(&waits->by_tid, *tid);
		if (!owner || owner->wait->owners.items != wait->owners.items)
			return *tid;
		fellow_waiter = fellow_waiter ?: *tid;
	}
	return fellow_waiter;
}

static pid_t owner_to_follow(struct wait_graph *waits, const struct wait *wait)
{
	if (!wait || !wait->owners.count || (wait->timed && !wait->any_owner_will_do))
		return 0;
	struct holders *holders = map_get(&waits->holders, holders_key(wait));
	bool stuck = graph_is_stuck(&waits->graph, holders->node);
	if (!holders->followed && wait->any_owner_will_do)
		holders->followed = likeliest_to_serve(waits, wait, stuck);
	else if (!holders->followed && stuck)
		holders->followed = first_stuck_owner(waits, wait);
	return holders->followed;
}

void find_stuck_threads(struct thread_waits *threads)
{
	_cleanup_(wait_graph_done) struct wait_graph waits = {0};
	waits.moves = graph_add_node(&waits.graph, NEEDS_ALL);
	FOREACH (thread, *threads) {
		if (!may_be_stuck(thread->wait))
			continue;
		struct candidate *candidate = ARENA_NEW(&waits.by_tid.arena, struct candidate);
		*candidate = (struct candidate){thread->wait, graph_add_node(&waits.graph, NEEDS_ALL)};
		map_put(&waits.by_tid, thread->tid, candidate);
	}
	FOREACH (thread, *threads)
		add_wait(&waits, thread->tid, thread->wait);
	graph_remove_moving(&waits.graph);

	FOREACH (thread, *threads) {
		thread->stuck = may_be_stuck(thread->wait) && is_stuck(&waits, thread->tid);
		thread->followed = owner_to_follow(&waits, thread->wait);
	}
}
