/* A thread that does not return from one call that waits for a GPU. */
#include "analysis/detectors/each.h"
#include "analysis/fingerprint.h"
#include "analysis/words.h"
#include "base/hash.h"
#include "base/text.h"

/* Its lock_epoch changes with each return. */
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

static uint64_t key_of(const struct observed *waiter)
{
	return hash_number(hash_string(HASH_START, "gpu-wait"), waiter->thread->tid);
}

/* For how long a watcher knows it to have been in this call. That it spun before says nothing of where. */
static uint64_t time_watched(const struct analysis *analysis, const struct observed *waiter)
{
	const struct standstill *earlier = standstill_earlier(analysis->standstills, key_of(waiter));
	uint64_t seen_us =
		earlier && earlier->mark == waiter->activity.last.lock_identity ? earlier->age_us : 0;
	return MAX(seen_us, waiter->age ? waiter->age->asleep_us : 0);
}

static bool has_lasted(const struct waiters *waiters, size_t index)
{
	return stays_in_call(waiters, index) &&
	       time_watched(waiters->analysis, waiters->threads[index]) >= waiters->analysis->threshold_us;
}

static void blame(struct conclusion *conclusion, size_t index)
{
	const struct analysis *analysis = conclusion->waiters.analysis;
	const struct observed *waiter = conclusion->waiters.threads[index];
	const struct sample *last = &waiter->activity.last;
	standstill_note(analysis->standstills, key_of(waiter), last->lock_identity, waiter->thread->tid);
	standstill_end_at(analysis->standstills, key_of(waiter), last->return_address);

	uint64_t place = fingerprint_stack(waiter->thread, last->wait.call_frames);
	struct cause *cause = conclusion_cause_for(conclusion, place);
	cause->fingerprint = hash_string(place, wait_traits(WAIT_GPU)->name);
	cause->progress = PROGRESS_NONE;
	cause->duration_us =
		MAX(cause->duration_us, activity_span_us(&waiter->activity) + time_watched(analysis, waiter));
	conclusion_blame(conclusion, cause, index);
}

static void find(struct conclusion *conclusion)
{
	for (size_t i = 0; i < conclusion->waiters.count; i++)
		if (!conclusion->cause_of[i] && stays_in_call(&conclusion->waiters, i))
			blame(conclusion, i);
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
	.needs_longer_window = suspects,
	.find = find,
	.summarise = summarise,
};
