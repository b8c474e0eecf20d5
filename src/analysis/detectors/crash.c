/* A thread that has crashed, in a process that has not died of it. */
#include "analysis/detectors/each.h"
#include "base/hash.h"

static bool is_in_crash(const struct waiters *waiters, size_t index)
{
	return waiters->threads[index]->activity.last.crash_mark;
}

static bool awaits_second_read(const struct waiters *waiters, size_t index)
{
	return is_in_crash(waiters, index) && !waiters->threads[index]->confirmation;
}

/* Threads that hit one bug together queue in the handler, and are one finding. */
static uint64_t place_of_fault(const struct frame *frame)
{
	if (!frame)
		return 0;
	return hash_string((uint64_t)frame->line ?: frame->offset, FRAME_LABEL(frame));
}

static void find(struct conclusion *conclusion)
{
	const struct waiters *waiters = &conclusion->waiters;
	for (size_t i = 0; i < waiters->count; i++) {
		const struct observed *thread = waiters->threads[i];
		if (!thread->crash || !thread->confirmation)
			continue;
		struct cause *cause = conclusion_cause_for(conclusion, place_of_fault(thread->crash->frame));
		conclusion_blame_waiter(conclusion, cause, i);
	}
}

const struct detector crash_detector = {
	.name = "crash",
	.kind = FINDING_CRASH,
	.suspects = is_in_crash,
	.awaits_second_read = awaits_second_read,
	.find = find,
};
