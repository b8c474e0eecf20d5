#include "analysis/focus.h"

#include "analysis/conclusion.h"
#include "analysis/polling.h"

static struct tid_set gather_chains(const struct analysis *analysis, thread_test *starts_chain)
{
	_cleanup_(waiters_done) struct waiters waiters;
	_cleanup_(vector_done) struct index_vector indexes = {0};
	struct tid_set tids = {0};
	waiters_init(&waiters, analysis);
	for (size_t i = 0; i < waiters.count; i++)
		if (starts_chain(&waiters, i))
			waiters_gather(&waiters, i, &tids, &indexes);
	return tids;
}

static bool is_suspect(const struct waiters *waiters, size_t index)
{
	for (const struct detector *const *each = waiters->analysis->detectors; *each; each++)
		if ((*each)->suspects(waiters, index))
			return true;
	return false;
}

/* No rule silences these. */
static bool looks_grave(const struct waiters *waiters, size_t index)
{
	for (const struct detector *const *each = waiters->analysis->detectors; *each; each++)
		if ((*each)->kind != FINDING_STALL && (*each)->suspects(waiters, index))
			return true;
	return false;
}

static bool is_lasting(const struct waiters *waiters, size_t index)
{
	for (const struct detector *const *each = waiters->analysis->detectors; *each; each++)
		if ((*each)->has_lasted && (*each)->suspects(waiters, index) &&
		    (*each)->has_lasted(waiters, index))
			return true;
	if (waiter_is_stalled(waiters, index))
		return !rules_ignore(waiters->analysis->rules,
		                     waiters->threads[waiters->links[index].end]->thread);
	return looks_grave(waiters, index) && waiters->threads[index]->confirmation &&
	       waiter_has_lasted(waiters, index) && waiter_is_old(waiters, index);
}

static bool is_unconfirmed(const struct waiters *waiters, size_t index)
{
	for (const struct detector *const *each = waiters->analysis->detectors; *each; each++)
		if ((*each)->awaits_second_read && (*each)->awaits_second_read(waiters, index))
			return true;
	return false;
}

static bool is_suspect_in_survey(const struct waiters *waiters, size_t index)
{
	for (const struct detector *const *each = waiters->analysis->detectors; *each; each++)
		if ((*each)->suspects(waiters, index) &&
		    ((*each)->cause || polling_is_timed(waiters->threads[index]) ||
		     waiter_is_old(waiters, index)))
			return true;
	return false;
}

static bool needs_longer_window(const struct waiters *waiters, size_t index)
{
	for (const struct detector *const *each = waiters->analysis->detectors; *each; each++)
		if ((*each)->needs_longer_window && (*each)->needs_longer_window(waiters, index))
			return true;
	return false;
}

struct tid_set focus_after_survey(const struct analysis *analysis)
{
	return gather_chains(analysis, is_suspect_in_survey);
}

struct tid_set focus_on_unsettled(const struct analysis *analysis)
{
	return gather_chains(analysis, needs_longer_window);
}

struct tid_set focus_on_suspects(const struct analysis *analysis)
{
	return gather_chains(analysis, is_suspect);
}

struct tid_set focus_on_lasting(const struct analysis *analysis)
{
	return gather_chains(analysis, is_lasting);
}

struct tid_set focus_on_unconfirmed(const struct analysis *analysis)
{
	return gather_chains(analysis, is_unconfirmed);
}

struct tid_set focus_on_undecided(const struct analysis *analysis)
{
	struct tid_set tids = focus_on_suspects(analysis);
	FOREACH (finding, analysis->report->findings) {
		FOREACH (tid, finding->threads)
			tid_set_remove(&tids, *tid);
		FOREACH (tid, finding->blocked)
			tid_set_remove(&tids, *tid);
	}
	return tids;
}
