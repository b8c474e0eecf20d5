/* A heap that stays full while the JVM does little but collect it. */
#include <inttypes.h>

#include "analysis/detectors/each.h"
#include "base/hash.h"
#include "base/log.h"
#include "base/text.h"
#include "base/timespan.h"

/* The collector's share of the time or of the process's CPU, in percent. */
#define THRASHING_SHARE 90
/* A watcher that has reported it takes it to go on down to this share, so that one outage is one report. */
#define LINGERING_SHARE 50
/* A collection that frees less than this much of the room, in percent, was in vain. */
#define FREED_PERCENT_MIN 10
/* A full heap takes two full collections to give up its soft references, or to throw an error. */
#define SERIES_MIN 4

#define KEY hash_string(HASH_START, "gc-thrash")

/* A running thread whose stack was not read has a role that may be wrong. */
static bool runs_the_program(const struct thread *thread)
{
	if (thread->frames.count)
		return thread->role != ROLE_VM;
	return thread->java_state && !contains(thread->name, " CompilerThread");
}

/* Whether its innermost Java method is no call that blocks, so that only the JVM can be holding it back. */
static bool wants_to_run(const struct thread *thread)
{
	if (!runs_the_program(thread) || !streq(thread->java_state, "RUNNABLE"))
		return false;
	FOREACH (frame, thread->frames)
		if ((*frame)->kind == FRAME_JAVA)
			return !(*frame)->native_method || !thread->wait ||
			       thread->wait->kind == WAIT_SAFEPOINT;
	return !thread->wait;
}

static bool is_held_by_vm(const struct sample *sample)
{
	return sample->waits &&
	       (sample->wait.kind == WAIT_SAFEPOINT || wait_has(&sample->wait, TRAIT_NATIVE_SIGNAL));
}

static bool any_thread_is_stalled(const struct waiters *waiters)
{
	for (size_t i = 0; i < waiters->count; i++) {
		const struct observed *thread = waiters->threads[i];
		if (wants_to_run(thread->thread) &&
		    (is_held_by_vm(&thread->activity.first) || is_held_by_vm(&thread->activity.last)))
			return true;
	}
	return false;
}

struct cpu_use {
	uint64_t collector_us, program_us;
};

static struct cpu_use cpu_use(const struct waiters *waiters)
{
	struct cpu_use use = {0};
	for (size_t i = 0; i < waiters->count; i++) {
		const struct thread *thread = waiters->threads[i]->thread;
		const struct activity *activity = &waiters->threads[i]->activity;
		uint64_t cpu_us = (activity->last.cpu_ns - activity->first.cpu_ns) / 1000;
		if (runs_the_program(thread))
			use.program_us += cpu_us;
		else if (!thread->java_state)
			use.collector_us += cpu_us;
	}
	return use;
}

/* A share of what the process got, and so the same on a machine that is short of CPU. */
static unsigned collector_cpu_percent(const struct waiters *waiters)
{
	struct cpu_use use = cpu_use(waiters);
	return 100 * use.collector_us / MAX(use.collector_us + use.program_us, 1);
}

static bool takes_share(const struct waiters *waiters, unsigned share)
{
	const struct heap_history *heap = &waiters->analysis->heap;
	/* A collector that hardly runs is itself held up, which is another hang. */
	if (cpu_use(waiters).collector_us < heap_history_span_us(heap) / 100)
		return false;
	/* Such a collector also runs without a break beside a program that it does not hold up. */
	if (heap->last.concurrent)
		return collector_cpu_percent(waiters) >= share && any_thread_is_stalled(waiters);
	/* Short of CPU, threads queue for one at each end of a pause, which counts as time to run. */
	unsigned paused = heap_history_paused_percent(heap);
	return paused >= share || (paused >= LINGERING_SHARE && collector_cpu_percent(waiters) >= share);
}

/* A concurrent collector hands out room as it frees it, so only what threads were given tells how much. */
static bool knows_what_was_left(const struct heap_reading *heap)
{
	return heap->left && !heap->concurrent;
}

static bool frees_little(const struct heap_history *heap)
{
	uint64_t little = heap->last.room / 100 * FREED_PERCENT_MIN;
	if (knows_what_was_left(&heap->last))
		return heap->last.left + little > heap->last.room;
	return heap->allocated < little * MAX(heap_history_full_collections(heap), 1);
}

/* Whether a collection that outlasts the window began as soon as an earlier one had ended. */
static bool is_one_of_a_series(const struct heap_reading *heap)
{
	if (heap->concurrent || !heap->has_times)
		return heap->out_of_memory_errors > 0;
	return knows_what_was_left(heap) && heap->full_collections >= SERIES_MIN &&
	       heap->in_full_collection && 100 * heap->gap_us < heap->mean_full_us * (100 - THRASHING_SHARE);
}

static const struct standstill *seen_before(const struct analysis *analysis)
{
	return standstill_earlier(analysis->standstills, KEY);
}

static bool is_old(const struct analysis *analysis)
{
	const struct standstill *earlier = seen_before(analysis);
	return (earlier ? earlier->age_us : 0) >= analysis->threshold_us;
}

static bool thrashes(const struct waiters *waiters)
{
	const struct analysis *analysis = waiters->analysis;
	const struct heap_history *heap = &analysis->heap;
	if (!heap->readings || heap->full_readings < heap->readings || !frees_little(heap))
		return false;
	if (analysis->report->capture.source == SOURCE_CORE)
		return heap->last.in_full_collection && is_one_of_a_series(&heap->last);
	if (!analysis->window_start_us)
		return false;
	if (seen_before(analysis) && seen_before(analysis)->reported &&
	    takes_share(waiters, LINGERING_SHARE) &&
	    (heap_history_full_collections(heap) || takes_share(waiters, THRASHING_SHARE)))
		return true;
	return takes_share(waiters, THRASHING_SHARE) &&
	       (heap_history_full_collections(heap) >= 2 || is_one_of_a_series(&heap->last));
}

static bool suspects(const struct waiters *waiters, size_t index)
{
	const struct analysis *analysis = waiters->analysis;
	const struct heap_history *heap = &analysis->heap;
	if (waiters->threads[index]->thread->tid != heap->vm_thread || !heap_is_full(&heap->last))
		return false;
	if (!analysis->threshold_us || analysis->window_start_us || seen_before(analysis))
		return true;
	/* A watcher spends no window on a heap that only looks full. */
	return frees_little(heap) &&
	       (heap->last.concurrent ? any_thread_is_stalled(waiters) : heap->collecting_readings > 0);
}

static bool has_lasted(const struct waiters *waiters, size_t index)
{
	return is_old(waiters->analysis) && thrashes(waiters);
}

static const char *describe_collections(struct arena *arena, const struct heap_history *heap)
{
	struct timespan_text span = timespan_format(heap_history_span_us(heap));
	uint32_t count = heap_history_full_collections(heap);
	if (count >= 2)
		return arena_printf(arena, "%" PRIu32 " %scollections began in %s", count,
		                    heap->last.concurrent ? "" : "full ", span.text);
	if (heap->last.mean_full_us)
		return arena_printf(arena, "a full collection takes %s, and this one began %s after the last",
		                    timespan_format(heap->last.mean_full_us).text,
		                    timespan_format(heap->last.gap_us).text);
	return arena_printf(arena, "threads were given %" PRIu64 " KiB in %s", heap->allocated / KIB,
	                    span.text);
}

static const char *describe_share(struct arena *arena, const struct waiters *waiters)
{
	const struct heap_history *heap = &waiters->analysis->heap;
	if (!heap_history_span_us(heap))
		return "";
	unsigned cpu = collector_cpu_percent(waiters), paused = heap_history_paused_percent(heap);
	if (heap->last.concurrent)
		return arena_printf(arena, "the collector took %u%% of the process's CPU time, ", cpu);
	return arena_printf(arena, "the collector took %u%% of the time and %u%% of the process's CPU time, ",
	                    paused, cpu);
}

static const char *describe_errors(struct arena *arena, int count)
{
	if (count < 0)
		return "";
	if (count == 0)
		return "; no OutOfMemoryError so far";
	return arena_printf(arena, "; %d OutOfMemoryError%s so far", count, count == 1 ? "" : "s");
}

static const char *summarise(struct arena *arena, const struct waiters *waiters)
{
	const struct heap_history *heap = &waiters->analysis->heap;
	return arena_printf(arena, "The heap stays full, with %" PRIu64 " of %" PRIu64 " MiB in use: %s%s%s",
	                    heap->last.used / MIB, heap->last.max / MIB, describe_share(arena, waiters),
	                    describe_collections(arena, heap),
	                    describe_errors(arena, heap->last.out_of_memory_errors));
}

static void log_figures(const struct waiters *waiters)
{
	const struct heap_history *heap = &waiters->analysis->heap;
	log_debug("the heap was full in %u of %u looks: room %" PRIu64 ", left %" PRIu64
	          ", allocated %" PRIu64 ", %" PRIu32
	          " full collections, paused %u%%, collector's CPU %u%%, %s thread stalled",
	          heap->full_readings, heap->readings, heap->last.room, heap->last.left, heap->allocated,
	          heap_history_full_collections(heap), heap_history_paused_percent(heap),
	          collector_cpu_percent(waiters), any_thread_is_stalled(waiters) ? "a" : "no");
}

static void blame(struct conclusion *conclusion, size_t vm_thread)
{
	const struct waiters *waiters = &conclusion->waiters;
	const struct analysis *analysis = waiters->analysis;
	struct cause *cause = conclusion_new_cause(conclusion);
	cause->fingerprint = KEY;
	cause->progress = PROGRESS_SPINNING;
	cause->duration_us = heap_history_span_us(&analysis->heap) +
	                     standstill_note(analysis->standstills, KEY, 0, analysis->heap.vm_thread);
	cause->summary = summarise(&analysis->report->arena, waiters);
	if (is_old(analysis)) {
		standstill_set_reported(analysis->standstills, KEY);
		standstill_give_grace(analysis->standstills, KEY);
	}
	conclusion_blame(conclusion, cause, vm_thread);
	for (size_t i = 0; i < waiters->count; i++)
		if (wants_to_run(waiters->threads[i]->thread))
			conclusion_add_blocked(conclusion, cause, i);
}

static void find(struct conclusion *conclusion)
{
	const struct waiters *waiters = &conclusion->waiters;
	const struct analysis *analysis = waiters->analysis;
	if (analysis->heap.full_readings)
		log_figures(waiters);
	if (!thrashes(waiters))
		return;
	for (size_t i = 0; i < waiters->count; i++) {
		const struct observed *thread = waiters->threads[i];
		if (thread->thread->tid == analysis->heap.vm_thread && !conclusion->cause_of[i] &&
		    !thread->held && !rules_ignore(analysis->rules, thread->thread))
			blame(conclusion, i);
	}
}

const struct detector thrash_detector = {
	.name = "thrash",
	.kind = FINDING_STALL,
	.cause = CAUSE_GC_THRASH,
	.suspects = suspects,
	.has_lasted = has_lasted,
	.find = find,
};
