/* The JVM waits to exit for a thread that has ended. */
#include "analysis/detectors/each.h"
#include "analysis/words.h"
#include "base/hash.h"

static bool suspects(const struct waiters *waiters, size_t index)
{
	const struct observed *waiter = waiters->threads[index];
	return thread_awaits_end_of_jvm(waiter->thread) && waiter->thread->wait->owner_state == OWNER_ENDED &&
	       !waiter->held && !rules_ignore(waiters->analysis->rules, waiter->thread);
}

static bool is_blocked(const struct waiters *waiters, size_t index)
{
	return suspects(waiters, index) && (waiters->analysis->report->capture.source == SOURCE_CORE ||
	                                    waiter_has_lasted(waiters, index));
}

static bool has_lasted(const struct waiters *waiters, size_t index)
{
	return is_blocked(waiters, index) && waiter_is_old(waiters, index);
}

static void find(struct conclusion *conclusion)
{
	for (size_t i = 0; i < conclusion->waiters.count; i++) {
		if (conclusion->cause_of[i] || !is_blocked(&conclusion->waiters, i))
			continue;
		struct cause *cause = conclusion_new_cause(conclusion);
		cause->fingerprint = hash_string(HASH_START, cause_traits(CAUSE_EXIT_BLOCKED)->name);
		cause->progress = PROGRESS_NONE;
		conclusion_blame_waiter(conclusion, cause, i);
	}
}

static const char *summarise(struct arena *arena, const struct cause *cause)
{
	const char *name = cause->threads.items[0]->thread->wait->owner_name;
	return arena_printf(
		arena,
		"main has returned, and the JVM waits to exit for %s, which is no daemon and ended "
		"without detaching",
		name ? arena_printf(arena, "\"%s\"", word_clipped(arena, name)) : "a thread");
}

const struct detector exit_detector = {
	.name = "exit",
	.kind = FINDING_STALL,
	.cause = CAUSE_EXIT_BLOCKED,
	.suspects = suspects,
	.has_lasted = has_lasted,
	.find = find,
	.summarise = summarise,
};
