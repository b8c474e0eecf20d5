#include "analysis/polling.h"

#include "base/hash.h"

/* Those in pthread_spin_lock are found by their stacks, and without perf events too. */
bool polling_is_timed(const struct observed *thread)
{
	return wait_has(thread->thread->wait, TRAIT_POLLS) && thread->thread->wait->plain.is_refined;
}

static uint64_t key_of(const struct observed *thread)
{
	return hash_number(hash_string(HASH_START, "polling"), thread->thread->tid);
}

static uint64_t mark_of(const struct observed *thread)
{
	return hash_number(thread->activity.last.lock_identity, thread->activity.last.lock_epoch) | 1;
}

void polling_note(const struct analysis *analysis, const struct observed *thread)
{
	if (!polling_is_timed(thread) || !activity_only_polls(&thread->activity))
		return;
	standstill_note(analysis->standstills, key_of(thread), mark_of(thread), thread->thread->tid);
	standstill_end_at(analysis->standstills, key_of(thread), thread->activity.last.exit_address);
}

uint64_t polling_age_us(const struct analysis *analysis, const struct observed *thread)
{
	const struct standstill *earlier = standstill_earlier(analysis->standstills, key_of(thread));
	uint64_t noted_us = earlier && earlier->mark == mark_of(thread) ? earlier->age_us : 0;
	return MAX(noted_us, thread->age ? thread->age->asleep_us : 0);
}

bool polling_was_left(const struct analysis *analysis, const struct observed *thread)
{
	const struct standstill *earlier = standstill_earlier(analysis->standstills, key_of(thread));
	return earlier && earlier->mark != mark_of(thread);
}
