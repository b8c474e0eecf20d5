/* A thread that does not return from one call that waits for a GPU. */
#include "analysis/detectors/each.h"
#include "analysis/fingerprint.h"
#include "analysis/polling.h"
#include "analysis/words.h"
#include "base/hash.h"
#include "base/text.h"

static bool suspects(const struct waiters *waiters, size_t index)
{
	const struct observed *waiter = waiters->threads[index];
	return waiter->thread->wait && waiter->thread->wait->kind == WAIT_GPU &&
	       !waiter->activity.wait_changed && !waiter->held &&
	       !rules_ignore(waiters->analysis->rules, waiter->thread);
}

/* One that gets no CPU could not return if the GPU were done. */
static bool stays_in_call(const struct waiters *waiters, size_t index)
{
	const struct activity *activity = &waiters->threads[index]->activity;
	return suspects(waiters, index) && activity->samples > 1 && waiter_has_lasted(waiters, index) &&
	       !activity->last.wait.may_have_returned && !activity_is_starved(activity);
}

static bool has_lasted(const struct waiters *waiters, size_t index)
{
	return stays_in_call(waiters, index) &&
	       polling_age_us(waiters->analysis, waiters->threads[index]) >= waiters->analysis->threshold_us;
}

static void blame(struct conclusion *conclusion, size_t index)
{
	const struct analysis *analysis = conclusion->waiters.analysis;
	const struct observed *waiter = conclusion->waiters.threads[index];
	const struct sample *last = &waiter->activity.last;
	uint64_t place = fingerprint_stack(waiter->thread, last->wait.call_frames);
	struct cause *cause = conclusion_cause_for(conclusion, place);
	cause->fingerprint = hash_string(place, wait_traits(WAIT_GPU)->name);
	cause->progress = PROGRESS_NONE;
	cause->duration_us = MAX(cause->duration_us,
	                         activity_span_us(&waiter->activity) + polling_age_us(analysis, waiter));
	conclusion_blame(conclusion, cause, index);
}

static void find(struct conclusion *conclusion)
{
	const struct waiters *waiters = &conclusion->waiters;
	for (size_t i = 0; i < waiters->count; i++) {
		/* A young call keeps a watcher from reporting those behind it as a stall of their own, unless
		 * the thread is known to make one long call after another. */
		if (!conclusion->cause_of[i] && stays_in_call(waiters, i) &&
		    (has_lasted(waiters, i) || !polling_was_left(waiters->analysis, waiters->threads[i])))
			blame(conclusion, i);
	}
}

/* The library that has the thread's outermost code, which for a driver's own thread is the driver. */
static const char *starting_library(const struct thread *thread)
{
	for (size_t i = thread->frames.count; i-- > 0;)
		if (thread->frames.items[i]->origin != ORIGIN_SYSTEM)
			return thread->frames.items[i]->module;
	return NULL;
}

static bool is_callback_behind(const struct thread *other, const struct thread *waiter)
{
	if (other->role == ROLE_VM || !other->wait || other->wait->owner != waiter->tid)
		return false;
	const char *library = starting_library(other);
	for (size_t i = 0; i < waiter->wait->call_frames; i++)
		if (streq(waiter->frames.items[i]->module, library))
			return true;
	return false;
}

static const char *summarise(struct arena *arena, const struct cause *cause)
{
	const struct thread *first = cause->threads.items[0]->thread;
	const char *text = arena_printf(
		arena, "%s%s %s not returned from %s for %s", word_threads(arena, &cause->threads, 2),
		word_place(arena, first, first->wait->call_frames),
		cause->threads.count == 1 ? "has" : "have", word_clipped(arena, first->wait->object),
		word_span(arena, cause->duration_us));
	FOREACH (other, cause->blocked)
		FOREACH (waiter, cause->threads)
			if (is_callback_behind((*other)->thread, (*waiter)->thread))
				return arena_printf(
					arena,
					"%s. The driver's thread %s (%d) runs a callback that waits for %s, "
					"which %s (%d) holds: a circle, if the call waits for that callback",
					text, word_thread(arena, *other), (*other)->thread->tid,
					word_awaited(arena, (*other)->thread->wait),
					word_thread(arena, *waiter), (*waiter)->thread->tid);
	return word_with_blocked(arena, text, &cause->blocked);
}

const struct detector gpu_detector = {
	.name = "gpu",
	.kind = FINDING_STALL,
	.cause = CAUSE_GPU_WAIT,
	.suspects = suspects,
	.has_lasted = has_lasted,
	.has_own_age = true,
	.needs_longer_window = suspects,
	.find = find,
	.summarise = summarise,
};
