/* Long computing is a stall only in a thread that a user's rule watches. */
#include "analysis/busy.h"

#include "analysis/detectors/each.h"
#include "analysis/fingerprint.h"

static bool suspects(const struct waiters *waiters, size_t index)
{
	const struct observed *observed = waiters->threads[index];
	const struct analysis *analysis = waiters->analysis;
	const struct thread_age *age = observed->age;
	bool is_old =
		!analysis->threshold_us || (age && !age->sleeps && age->still_us >= analysis->threshold_us);
	return is_old && observed->activity.last.runnable && !observed->held &&
	       rules_watch(analysis->rules, observed->thread) &&
	       !rules_ignore(analysis->rules, observed->thread);
}

static bool has_lasted(const struct waiters *waiters, size_t index)
{
	return suspects(waiters, index) && thread_is_busy(waiters->analysis, waiters->threads[index]);
}

static void find(struct conclusion *conclusion)
{
	const struct waiters *waiters = &conclusion->waiters;
	for (size_t i = 0; i < waiters->count; i++) {
		if (conclusion->cause_of[i] || conclusion->held_up_by[i] || !has_lasted(waiters, i))
			continue;
		const struct observed *thread = waiters->threads[i];
		uint64_t place = fingerprint_stack(thread->thread, busy_call(thread));
		struct cause *cause = conclusion_cause_for(conclusion, place);
		cause->fingerprint = place;
		cause->progress = thread->activity.bytes_moved ? PROGRESS_WORKING : PROGRESS_SPINNING;
		cause->duration_us =
			activity_span_us(&thread->activity) + (thread->age ? thread->age->still_us : 0);
		conclusion_blame(conclusion, cause, i);
	}
}

static const char *summarise(struct arena *arena, const struct cause *cause)
{
	return summarise_busy(arena, &cause->threads);
}

const struct detector busy_detector = {
	.name = "busy",
	.kind = FINDING_STALL,
	.cause = CAUSE_BUSY,
	.suspects = suspects,
	.has_lasted = has_lasted,
	.find = find,
	.summarise = summarise,
};
