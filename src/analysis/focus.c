/* Which threads are worth another look. */
#include "analysis/waiters.h"

static size_t mark_chain(const struct waiters *waiters, size_t at)
{
	size_t count = 0;
	for (; at != GRAPH_NONE && !TAKE(waiters->threads[at]->marked, true); at = waiters->nodes[at].next)
		count++;
	return count;
}

static size_t mark_chains(struct analysis *analysis, bool (*starts_chain)(const struct waiters *, size_t))
{
	_cleanup_(waiters_done) struct waiters waiters;
	waiters_init(&waiters, analysis);
	FOREACH (thread, analysis->threads)
		(*thread)->marked = false;
	size_t count = 0;
	for (size_t i = 0; i < waiters.count; i++)
		if (starts_chain(&waiters, i))
			count += mark_chain(&waiters, i);
	return count;
}

/* No rule silences these. */
static bool looks_grave(const struct waiters *waiters, size_t index)
{
	return waiters->nodes[index].on_cycle || waiters->threads[index]->activity.last.crash_mark ||
	       waiter_is_abandoned(waiters, index);
}

static bool is_suspect(const struct waiters *waiters, size_t index)
{
	return looks_grave(waiters, index) || waiter_is_suspect(waiters, index);
}

static bool is_lasting(const struct waiters *waiters, size_t index)
{
	if (waiter_is_stalled(waiters, index))
		return !rules_ignore(waiters->analysis->rules,
		                     waiters->threads[waiters->nodes[index].end]->thread);
	return looks_grave(waiters, index) && waiters->threads[index]->confirmation &&
	       waiter_has_lasted(waiters, index) && waiter_is_old(waiters, index);
}

static bool is_unconfirmed(const struct waiters *waiters, size_t index)
{
	const struct graph_node *node = &waiters->nodes[index];
	if (node->on_cycle)
		return node->end == index && waiters_cycle_state(waiters, index) == CYCLE_UNCONFIRMED;
	return looks_grave(waiters, index) && !waiters->threads[index]->confirmation;
}

size_t analysis_mark_suspects(struct analysis *analysis)
{
	return mark_chains(analysis, is_suspect);
}

size_t analysis_mark_lasting(struct analysis *analysis)
{
	return mark_chains(analysis, is_lasting);
}

size_t analysis_mark_unconfirmed(struct analysis *analysis)
{
	return mark_chains(analysis, is_unconfirmed);
}
