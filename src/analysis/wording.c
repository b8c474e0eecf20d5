#include "analysis/wording.h"

#include <inttypes.h>

#include "analysis/pool-wording.h"
#include "analysis/words.h"
#include "base/text.h"
#include "base/timespan.h"
#include "model/idioms.h"

#define NAMES_LISTED 3

/* Why a cycle is only a stall. */
static const char *way_out(const struct cause *cause)
{
	FOREACH (member, cause->threads)
		if ((*member)->thread->wait->timed)
			return " until a timeout ends it";
	FOREACH (member, cause->threads)
		if ((*member)->thread->wait->owner_runs_stage)
			return ", unless another thread completes the future";
	FOREACH (member, cause->threads)
		if ((*member)->thread->wait->kind == WAIT_SPIN && (*member)->thread->wait->has_way_out)
			return ", unless another thread sets the flag that ends the spin";
	if (cause->threads.count == 1 && cause->threads.items[0]->thread->wait->anyone_may_release)
		return ", unless another thread releases the lock";
	return cause->progress == PROGRESS_STARVED ? ", but one is ready to run and gets no CPU"
	                                           : ", but not all were seen asleep at once";
}

static const char *shape_of_cycle(const struct observed_vector *threads)
{
	if (threads->count == 1)
		return "for itself";
	bool is_ring = threads->count > 2;
	FOREACH (member, *threads)
		is_ring &= !(*member)->thread->wait->any_owner_will_do;
	return is_ring ? "in a ring" : "for each other";
}

static const char *summarise_cycle(struct arena *arena, const struct cause *cause, const char *doubt)
{
	if (cause->pool)
		return summarise_pool_cycle(arena, cause);
	const struct observed_vector *threads = &cause->threads;
	const char *objects = word_awaited(arena, threads->items[0]->thread->wait);
	for (size_t i = 1; i < MIN(threads->count, NAMES_LISTED); i++)
		objects = arena_printf(arena, "%s, %s", objects,
		                       word_awaited(arena, threads->items[i]->thread->wait));
	return arena_printf(arena, "%s %s %s%s: %s%s", word_threads(arena, threads, NAMES_LISTED),
	                    word_waits(threads->count), shape_of_cycle(threads), doubt, objects,
	                    threads->count > NAMES_LISTED ? ", ..." : "");
}

const char *summarise_deadlock(struct arena *arena, const struct cause *cause)
{
	return summarise_cycle(arena, cause, "");
}

const char *summarise_abandoned(struct arena *arena, const struct cause *cause)
{
	const struct wait *wait = cause->threads.items[0]->thread->wait;
	const char *why = "whose owner has ended";
	if (wait->owner_state == OWNER_INVALID)
		why = "which is uninitialised or overwritten";
	else if (wait->owner_name)
		why = arena_printf(arena, "whose owner \"%s\" has ended",
		                   word_clipped(arena, wait->owner_name));
	return arena_printf(arena, "%s %s for %s, %s", word_threads(arena, &cause->threads, 2),
	                    word_waits(cause->threads.count), word_awaited(arena, wait), why);
}

static const char *evidence_of_dumps(struct arena *arena, const struct activity *activity)
{
	const char *dumps = arena_printf(arena, "%u dumps over %s", activity->samples,
	                                 word_span(arena, activity_span_us(activity)));
	if (activity->moved)
		return arena_printf(arena, "moved through its code in %s", dumps);
	if (activity_cpu_percent(activity))
		return arena_printf(arena, "used %u%% of a CPU, with the same stack in %s",
		                    activity_cpu_percent(activity), dumps);
	if (activity_ran(activity))
		return arena_printf(arena, "woke, but had the same stack in %s", dumps);
	return arena_printf(arena, "%s in %s",
	                    activity->last.lacks_counters ? "had the same stack" : "did not run", dumps);
}

static const char *evidence(struct arena *arena, const struct cause *cause)
{
	const struct activity *activity = &cause->threads.items[0]->activity;
	if (activity->last.is_from_dump)
		return evidence_of_dumps(arena, activity);
	const char *span = arena_strdup(arena, timespan_format(activity_span_us(activity)).text);
	unsigned percent = activity_cpu_percent(activity);
	if (cause->progress == PROGRESS_NONE)
		return arena_printf(arena, "did not run in %s", span);
	if (cause->progress == PROGRESS_STARVED)
		return activity_is_starved(activity)
		               ? arena_printf(arena, "was ready to run, but got %u%% of a CPU in %s", percent,
		                              span)
		               : "may be waiting for a thread that is ready to run and gets no CPU";
	if (cause->progress == PROGRESS_SPINNING)
		return percent ? arena_printf(arena,
		                              "used %u%% of a CPU in one place and moved no data in %s",
		                              percent, span)
		               : "woke only to wait again, and moved no data";
	if (activity->bytes_moved)
		return arena_printf(arena, "moved %" PRIu64 " bytes in %s", activity->bytes_moved, span);
	if (activity->moved)
		return arena_printf(arena, "moved through its code, at %u%% of a CPU, in %s", percent, span);
	return cause->threads.items[0]->thread->role == ROLE_VM ? "has busy worker threads"
	                                                        : "was at work a moment ago";
}

static const char *summarise_leak(struct arena *arena, const struct cause *cause)
{
	return arena_printf(
		arena,
		"%s is idle in its pool but holds %s: an earlier task did not unlock it, and %s waits for it",
		word_threads(arena, &cause->threads, 1), word_awaited(arena, cause->waiter->thread->wait),
		word_thread(arena, cause->waiter));
}

static const char *summarise_holdup(struct arena *arena, const struct cause *cause)
{
	const struct thread *thread = cause->threads.items[0]->thread;
	const char *where = word_place(arena, thread, 0);
	const char *wait = thread->wait && cause->progress != PROGRESS_WORKING
	                           ? arena_printf(arena, " (%s)", word_wait(arena, thread->wait))
	                           : "";
	const char *text = arena_printf(arena, "%s%s%s %s", word_threads(arena, &cause->threads, 2), where,
	                                wait, evidence(arena, cause));
	if (cause->waiter && cause->waiter->activity.last.exiting)
		return arena_printf(arena, "%s; the process has begun to exit and cannot finish", text);
	return word_with_blocked(arena, text, &cause->blocked);
}

const char *summarise_stall(struct arena *arena, const struct cause *cause)
{
	const struct wait *wait = cause->threads.items[0]->thread->wait;
	if (cause->is_cycle)
		return summarise_cycle(arena, cause, way_out(cause));
	bool owner_is_lost = wait_owner_is_lost(wait);
	if (owner_is_lost && wait->anyone_may_release)
		return arena_printf(arena, "%s; another thread may yet release it",
		                    summarise_abandoned(arena, cause));
	if (owner_is_lost && wait->timed)
		return arena_printf(arena, "%s; only a timeout ends the wait",
		                    summarise_abandoned(arena, cause));
	return cause_is_leaked_lock(cause) ? summarise_leak(arena, cause) : summarise_holdup(arena, cause);
}
