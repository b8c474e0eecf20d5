/* A lock that nobody is left to release. */
#include "analysis/detectors/each.h"
#include "analysis/fingerprint.h"
#include "analysis/wording.h"
#include "base/hash.h"

static bool awaits_second_read(const struct waiters *waiters, size_t index)
{
	return waiter_is_abandoned(waiters, index) && !waiters->threads[index]->confirmation;
}

static void blame_confirmed(struct conclusion *conclusion)
{
	const struct waiters *waiters = &conclusion->waiters;
	for (size_t i = 0; i < waiters->count; i++) {
		const struct observed *thread = waiters->threads[i];
		if (conclusion->cause_of[i] || !thread->confirmation || !waiter_is_abandoned(waiters, i))
			continue;
		const struct wait *wait = thread->thread->wait;
		struct cause *cause = conclusion_cause_for(conclusion, awaited_key(wait));
		/* Who comes for the lock is chance, so its name says more than their stacks. */
		if (!cause->fingerprint)
			cause->fingerprint = wait->module && wait->object
			                             ? hash_string(HASH_START, wait->object)
			                             : fingerprint_wait(thread->thread);
		conclusion_blame_waiter(conclusion, cause, i);
	}
}

/* Those that will time out prove nothing, but belong with any that wait for the same lock for good. */
static void blame_the_rest(struct conclusion *conclusion)
{
	const struct waiters *waiters = &conclusion->waiters;
	for (size_t i = 0; i < waiters->count; i++) {
		if (conclusion->cause_of[i] || !waiter_has_lost_its_owner(waiters, i))
			continue;
		uint64_t object = awaited_key(waiters->threads[i]->thread->wait);
		struct cause *cause = conclusion_find_cause(conclusion, object);
		if (cause)
			conclusion_blame(conclusion, cause, i);
	}
}

static void find(struct conclusion *conclusion)
{
	blame_confirmed(conclusion);
	blame_the_rest(conclusion);
}

const struct detector abandoned_detector = {
	.name = "abandoned",
	.kind = FINDING_ABANDONED,
	.suspects = waiter_is_abandoned,
	.awaits_second_read = awaits_second_read,
	.find = find,
	.summarise = summarise_abandoned,
};
