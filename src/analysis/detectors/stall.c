/* A wait that has lasted, blamed on the thread at the end of its chain. */
#include "analysis/detectors/each.h"
#include "analysis/fingerprint.h"
#include "analysis/wording.h"
#include "base/log.h"

/* The collector's threads together, in percent of a CPU, when a long pause is real work. */
#define COLLECTING_SHARE 20

static bool collector_is_busy(const struct waiters *waiters, const struct observed *end)
{
	unsigned share = 0;
	for (size_t i = 0; end->thread->role == ROLE_VM && i < waiters->count; i++)
		if (waiters->threads[i]->thread->role == ROLE_VM && waiters->threads[i] != end)
			share += activity_cpu_percent(&waiters->threads[i]->activity);
	return share >= COLLECTING_SHARE;
}

static enum progress progress_of_end(const struct waiters *waiters, size_t index)
{
	const struct observed *end = waiters->threads[index];
	if (collector_is_busy(waiters, end))
		return PROGRESS_WORKING;
	enum progress own = activity_progress(&end->activity, end->age, waiters->analysis->threshold_us / 2);
	return own != PROGRESS_WORKING && waiter_may_await_starved(waiters, index) ? PROGRESS_STARVED : own;
}

static enum progress progress_of_cycle(const struct cause *cause)
{
	FOREACH (member, cause->threads)
		if (activity_is_starved(&(*member)->activity))
			return PROGRESS_STARVED;
	return PROGRESS_NONE;
}

/* Waiters with no owner in sight are one cause if they wait for one thing, or in one place. */
static struct cause *cause_for_end(struct conclusion *conclusion, size_t end)
{
	const struct thread *thread = conclusion->waiters.threads[end]->thread;
	if (!waiter_is_stalled(&conclusion->waiters, end))
		return conclusion_new_cause(conclusion);
	uint64_t object = awaited_key(thread->wait);
	struct cause *cause = conclusion_find_cause(conclusion, object);
	if (!cause)
		cause = conclusion_cause_for(conclusion, fingerprint_wait(thread));
	conclusion_key_cause(conclusion, object, cause);
	return cause;
}

/* Stored fingerprints do not go past a wait for a pool, for a stage of a future, for an unmounted thread or
 * for a deduced owner. So the first kernel thread in such a wait names the bug. NULL if the chain has none.
 */
static const struct observed *last_in_fingerprint(const struct conclusion *conclusion, size_t at, size_t end)
{
	for (; at != end && !conclusion->chains[end].on_cycle; at = conclusion->chains[at].next) {
		const struct observed *thread = conclusion->waiters.threads[at];
		const struct wait *wait = thread->thread->wait;
		if (thread->thread->tid > 0 &&
		    (wait->owner < 0 || wait->pool || wait->owner_runs_stage || wait->owner_is_deduced))
			return thread;
	}
	return NULL;
}

static void add_stall(struct conclusion *conclusion, size_t index, size_t end)
{
	const struct waiters *waiters = &conclusion->waiters;
	const struct observed *waiter = waiters->threads[index], *last = waiters->threads[end];
	if (!conclusion->cause_of[end] && conclusion->chains[end].on_cycle)
		conclusion_blame_cycle(conclusion, end);
	else if (!conclusion->cause_of[end])
		conclusion_blame(conclusion, cause_for_end(conclusion, end), end);

	struct cause *cause = conclusion->cause_of[end];
	bool spins_alone = index == end && !cause->is_cycle && waiter->thread->wait &&
	                   waiter->thread->wait->kind == WAIT_SPIN;
	if (!spins_alone && cause->kind == CAUSE_LONE_SPIN)
		cause->kind = CAUSE_NONE;
	if (!cause->waiter) {
		cause->kind = spins_alone ? CAUSE_LONE_SPIN : cause->kind;
		cause->progress = cause->is_cycle ? progress_of_cycle(cause) : progress_of_end(waiters, end);
		/* A thread that runs is somewhere else at each look, and those behind it are not. */
		bool stood_still = cause->progress == PROGRESS_NONE ||
		                   (cause->progress == PROGRESS_STARVED && !activity_ran(&last->activity));
		const struct observed *still = stood_still ? last : waiter;
		cause->fingerprint = cause->fingerprint ?: fingerprint_wait(still->thread);
	}
	bool is_first_kernel_waiter =
		waiter->thread->tid > 0 && (!cause->waiter || cause->waiter->thread->tid < 0);
	const struct observed *named =
		is_first_kernel_waiter ? last_in_fingerprint(conclusion, index, end) : NULL;
	if (named)
		cause->fingerprint = fingerprint_wait(named->thread);
	if (!cause->waiter || is_first_kernel_waiter || waiter->activity.last.exiting)
		cause->waiter = waiter;
	if (!cause->is_cycle)
		cause->duration_us = MAX(cause->duration_us, waiter_time_in_wait(waiters, index));
}

/* Loggers let one producer at a time wait for room, under a lock that it wins again and again. */
static bool feeds_moving_queue(const struct analysis *analysis, const struct observed *thread)
{
	FOREACH (pool, analysis->pools.all)
		if ((*pool)->last.kind == POOL_QUEUE && !(*pool)->is_still &&
		    tid_list_has(&(*pool)->last.waiters, thread->thread->tid))
			return true;
	return false;
}

/* Why a wait that has lasted is not reported, or NULL. `last` is the thread at the end of its chain. */
static const char *excuse(const struct waiters *waiters, const struct observed *last)
{
	if (last->held)
		return "is stopped, frozen or suspended";
	if (rules_ignore(waiters->analysis->rules, last->thread))
		return "matches a rule that ignores it";
	if (feeds_moving_queue(waiters->analysis, last))
		return "waits for room in a queue that moves";
	return NULL;
}

/* A rule for a waiter holds whether or not its lock's holder is found. */
static bool leads_on(const struct waiters *waiters, size_t index)
{
	const struct thread *thread = waiters->threads[index]->thread;
	return waiter_has_lasted(waiters, index) &&
	       !((thread->wait->owner_is_deduced || thread->wait->plain.is_refined) &&
	         rules_ignore(waiters->analysis->rules, thread));
}

static void find(struct conclusion *conclusion)
{
	const struct waiters *waiters = &conclusion->waiters;
	bool *explained = arena_alloc(&conclusion->arena, waiters->count, sizeof(*explained));
	conclusion_follow_chains(conclusion, NULL);
	for (size_t i = 0; i < waiters->count; i++)
		explained[i] = conclusion_explanation(conclusion, i);

	conclusion_follow_chains(conclusion, leads_on);
	for (size_t i = 0; i < waiters->count; i++) {
		if (explained[i] || !waiter_is_stalled(waiters, i))
			continue;
		size_t end = conclusion->chains[i].end;
		const char *why_not = excuse(waiters, waiters->threads[end]);
		if (why_not)
			log_debug("thread %d: no stall, since thread %d %s", waiters->threads[i]->thread->tid,
			          waiters->threads[end]->thread->tid, why_not);
		else
			add_stall(conclusion, i, end);
	}
}

const struct detector stall_detector = {
	.name = "stall",
	.kind = FINDING_STALL,
	.suspects = waiter_is_suspect,
	.find = find,
	.summarise = summarise_stall,
};
