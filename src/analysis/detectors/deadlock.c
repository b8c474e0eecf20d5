/* A cycle among the threads that can never move, all of whose waits held at one instant. */
#include "analysis/detectors/each.h"
#include "analysis/wording.h"

enum cycle_state {
	CYCLE_NONE, /* or one that may yet end */
	CYCLE_UNCONFIRMED,
	CYCLE_CONFIRMED,
};

static bool is_on_cycle(const struct waiters *waiters, size_t index)
{
	return waiters->links[index].on_cycle;
}

/* A profiler that signals every thread lets none sleep through a second read. */
static bool slept_between_signals(const struct waiters *waiters, size_t index)
{
	const struct activity *activity = &waiters->threads[index]->activity;
	return activity->signal_runs && !activity->last.runnable && waiter_has_lasted(waiters, index);
}

/* Whether someone else than its owner may end the wait. */
static bool may_be_released(const struct waiters *waiters, size_t index)
{
	const struct wait *wait = waiters->threads[index]->thread->wait;
	if (wait_owner_is_lost(wait))
		return !waiter_is_abandoned(waiters, index);
	/* To take a lock twice is how a thread waits for another to hand it back. */
	return waiters->links[index].next == index && wait->anyone_may_release;
}

/* Only the lowest member of a cycle speaks for it. */
static enum cycle_state cycle_state(const struct waiters *waiters, size_t index)
{
	if (!is_on_cycle(waiters, index) || waiters->links[index].end != index)
		return CYCLE_NONE;

	_cleanup_(tid_set_done) struct tid_set seen = {0};
	_cleanup_(vector_done) struct index_vector members = {0};
	waiters_gather(waiters, index, &seen, &members);
	unsigned round = waiters->threads[index]->confirmation;
	bool all_read_at_once = round != 0, all_slept = true, has_stage = false, has_pool = false;
	FOREACH (at, members) {
		if (!waiters->waits.items[*at].stuck || may_be_released(waiters, *at))
			return CYCLE_NONE;
		all_read_at_once &= waiters->threads[*at]->confirmation == round;
		all_slept &= slept_between_signals(waiters, *at);
		has_stage |= waiters->threads[*at]->thread->wait->owner_runs_stage;
		has_pool |= waiters->threads[*at]->thread->wait->pool != 0;
	}
	/* Any thread may complete such a future, and watchdogs do. Only a starved pool is certain enough. */
	if (has_stage && !has_pool)
		return CYCLE_NONE;
	return all_read_at_once || all_slept ? CYCLE_CONFIRMED : CYCLE_UNCONFIRMED;
}

static bool awaits_second_read(const struct waiters *waiters, size_t index)
{
	return cycle_state(waiters, index) == CYCLE_UNCONFIRMED;
}

static void blame(struct conclusion *conclusion, size_t start)
{
	conclusion_blame_cycle(conclusion, start);
	struct cause *cause = conclusion->causes.items[conclusion->causes.count - 1];
	FOREACH (member, cause->threads)
		if ((*member)->thread->wait && (*member)->thread->wait->owner_is_deduced)
			cause->kind = CAUSE_INFERRED_CYCLE;
}

static void find(struct conclusion *conclusion)
{
	/* A cycle through a thread that is already blamed belongs to that cause. */
	conclusion_follow_chains(conclusion, NULL);
	for (size_t i = 0; i < conclusion->waiters.count; i++)
		if (conclusion->chains[i].on_cycle && cycle_state(&conclusion->waiters, i) == CYCLE_CONFIRMED)
			blame(conclusion, i);
}

const struct detector deadlock_detector = {
	.name = "deadlock",
	.kind = FINDING_DEADLOCK,
	.suspects = is_on_cycle,
	.awaits_second_read = awaits_second_read,
	.find = find,
	.summarise = summarise_deadlock,
};
