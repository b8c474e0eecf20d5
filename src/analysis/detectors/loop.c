/* Threads that run in a loop which can be shown to have no exit. */
#include "analysis/detectors/each.h"
#include "analysis/fingerprint.h"
#include "analysis/words.h"
#include "base/hash.h"
#include "base/log.h"

/* A map that threads race on can show a ring for an instant. */
#define SAMPLES_MIN 3

static bool has_sign(const struct observed *thread)
{
	return thread->activity.last.sign.kind == SIGN_ENDLESS_LOOP;
}

/* For how long its samples have shown the sign. One in between may have caught it at a safepoint. */
static uint64_t time_seen(const struct activity *activity)
{
	const struct sign *first = &activity->first.sign, *last = &activity->last.sign;
	if (first->kind == last->kind && first->mark == last->mark)
		return activity_span_us(activity);
	return activity->sign_samples >= SAMPLES_MIN ? activity->last.time_us - activity->sign_start_us : 0;
}

static uint64_t key_of(const struct observed *thread)
{
	return hash_number(hash_string(HASH_START, "endless-loop"), thread->thread->tid);
}

/* For how long a watcher has found it in this loop. That it ran before says nothing of where. */
static uint64_t time_watched(const struct analysis *analysis, const struct observed *thread)
{
	const struct standstill *earlier = standstill_earlier(analysis->standstills, key_of(thread));
	return earlier && earlier->mark == thread->activity.last.sign.mark ? earlier->age_us : 0;
}

static bool suspects(const struct waiters *waiters, size_t index)
{
	const struct observed *thread = waiters->threads[index];
	bool showed_sign = has_sign(thread) || thread->activity.first.sign.kind == SIGN_ENDLESS_LOOP;
	return showed_sign && !thread->held && !rules_ignore(waiters->analysis->rules, thread->thread);
}

static bool loops(const struct waiters *waiters, size_t index)
{
	const struct analysis *analysis = waiters->analysis;
	const struct observed *thread = waiters->threads[index];
	if (!has_sign(thread) || !suspects(waiters, index))
		return false;
	return analysis->report->capture.source == SOURCE_CORE ||
	       (analysis->window_start_us && time_seen(&thread->activity));
}

static bool has_lasted(const struct waiters *waiters, size_t index)
{
	return loops(waiters, index) &&
	       time_watched(waiters->analysis, waiters->threads[index]) >= waiters->analysis->threshold_us;
}

static void add_thread(struct conclusion *conclusion, size_t index)
{
	const struct analysis *analysis = conclusion->waiters.analysis;
	const struct observed *thread = conclusion->waiters.threads[index];
	const struct sign *sign = &thread->activity.last.sign;
	uint64_t watched_us =
		standstill_note(analysis->standstills, key_of(thread), sign->mark, thread->thread->tid);

	struct cause *cause = conclusion_cause_for(conclusion, hash_string(HASH_START, sign->text));
	cause->fingerprint = cause->threads.count ? MIN(cause->fingerprint, sign->mark) : sign->mark;
	cause->duration_us = MAX(cause->duration_us, time_seen(&thread->activity) + watched_us);
	cause->progress = PROGRESS_SPINNING;
	conclusion_blame(conclusion, cause, index);
}

/* Where threads stall behind the loop, the hang has the name that it would have as their stall. */
static void name_after_waiters(struct conclusion *conclusion)
{
	const struct waiters *waiters = &conclusion->waiters;
	conclusion_follow_chains(conclusion, waiter_has_lasted);
	for (size_t i = 0; i < waiters->count; i++) {
		struct cause *cause = conclusion->cause_of[conclusion->chains[i].end];
		if (!cause || cause->detector != conclusion->detector || cause->waiter ||
		    !waiter_is_stalled(waiters, i))
			continue;
		cause->waiter = waiters->threads[i];
		cause->fingerprint = fingerprint_wait(cause->waiter->thread);
		cause->duration_us = MAX(cause->duration_us, waiter_time_in_wait(waiters, i));
	}
}

static void find(struct conclusion *conclusion)
{
	const struct waiters *waiters = &conclusion->waiters;
	for (size_t i = 0; i < waiters->count; i++) {
		const struct observed *thread = waiters->threads[i];
		if (!conclusion->cause_of[i] && loops(waiters, i))
			add_thread(conclusion, i);
		if (has_sign(thread))
			log_debug("thread %d: the last %u of %u samples show %s", thread->thread->tid,
			          thread->activity.sign_samples, thread->activity.samples,
			          thread->activity.last.sign.text);
	}
	name_after_waiters(conclusion);
}

static const char *summarise(struct arena *arena, const struct cause *cause)
{
	const struct observed *first = cause->threads.items[0];
	const char *text =
		arena_printf(arena, "%s %s round %s", word_threads(arena, &cause->threads, 2),
	                     cause->threads.count == 1 ? "goes" : "go", first->activity.last.sign.text);
	if (cause->duration_us)
		text = arena_printf(arena, "%s, seen for %s", text, word_span(arena, cause->duration_us));
	return word_with_blocked(arena, text, &cause->blocked);
}

const struct detector loop_detector = {
	.name = "loop",
	.kind = FINDING_STALL,
	.cause = CAUSE_ENDLESS_LOOP,
	.suspects = suspects,
	.has_lasted = has_lasted,
	.find = find,
	.summarise = summarise,
};
