#include "postmortem/dumps/judge/motion.h"

#include "analysis/fingerprint.h"
#include "base/text.h"

/* Without counters, equal stacks in two dumps are too often chance. */
#define WINDOW_DUMPS 3
/* What a thread may spend each second on checking a monitor that stays held. */
#define RECHECK_CPU_US 100
/* The last sample's time. The others count back from it, and must stay above 0, which means none. */
#define LAST_SAMPLE_US (100 * 365 * DAY)

static void link_threads(const struct dump *earlier, const struct dump *later)
{
	_cleanup_(map_done) struct map known = {0};
	FOREACH (thread, earlier->threads)
		map_put(&known, dump_thread_key(*thread), *thread);
	FOREACH (thread, later->threads) {
		(*thread)->earlier = map_get(&known, dump_thread_key(*thread));
		(*thread)->is_unchanged =
			(*thread)->earlier && dump_thread_is_unchanged(*thread, (*thread)->earlier);
		map_put(&known, dump_thread_key(*thread), NULL);
	}
}

static bool has_counters(const struct dump_thread *thread)
{
	return thread->has_cpu || thread->has_turns;
}

static bool only_checked_monitor(const struct dump_thread *thread, uint64_t gap_us)
{
	const struct dump_thread *owner = thread->owner;
	if (!wait_has(thread->model.wait, TRAIT_RECHECKS))
		return false;
	return (owner && owner->is_unchanged) ||
	       thread->model.cpu_us - thread->earlier->model.cpu_us <= RECHECK_CPU_US * gap_us / SEC;
}

/* Since the dump before, in which it must be. */
static bool has_moved(const struct dump_thread *thread, uint64_t gap_us)
{
	const struct dump_thread *earlier = thread->earlier;
	if (!dump_thread_has_same_stack(thread, earlier) || thread->turns != earlier->turns)
		return true;
	return thread->model.cpu_us != earlier->model.cpu_us && !only_checked_monitor(thread, gap_us);
}

static uint64_t gap_before(const struct history *history, size_t index)
{
	return history_time_since(history, index - 1) - history_time_since(history, index);
}

static bool has_same_owner(const struct dump_thread *thread)
{
	return thread->wait.owner == thread->earlier->wait.owner;
}

/* The first of the latest dumps through which it has not moved, and for a lock, has had one owner. */
static size_t still_since(const struct history *history, const struct dump_thread *thread,
                          bool needs_one_owner)
{
	size_t index = history->dumps.count - 1;
	for (; thread->earlier; thread = thread->earlier, index--)
		if (has_moved(thread, gap_before(history, index)) ||
		    (needs_one_owner && !has_same_owner(thread)))
			break;
	return index;
}

/* The index of its first dump, which is that of the last if there is no window. */
static size_t window_start(const struct history *history)
{
	size_t last = history->dumps.count - 1;
	bool counted = false;
	FOREACH (thread, history_last(history)->threads)
		counted |= has_counters(*thread);
	if (history->dumps.count < (counted ? 2 : WINDOW_DUMPS) ||
	    history_time_since(history, 0) < STALL_SPAN_MIN_US)
		return last;
	size_t start = last - MIN(last, WINDOW_DUMPS - 1);
	while (history_time_since(history, start) < STALL_SPAN_MIN_US)
		start--;
	return start;
}

static uint64_t stack_hash(const struct dump_thread *thread)
{
	const struct thread *model = &thread->model;
	size_t own = model->frames.count - thread->joined_frames;
	return own ? hash_mix_bytes(model->frames.items + thread->joined_frames, own * sizeof(void *)) : 0;
}

/* `before` is its sample from the dump before, or NULL. */
static struct sample sample_of(const struct history *history, size_t index, const struct dump_thread *thread,
                               const struct sample *before)
{
	const struct thread *model = &thread->model;
	struct sample sample = {
		.time_us = LAST_SAMPLE_US - history_time_since(history, index),
		.is_from_dump = true,
		.lacks_counters = !has_counters(thread),
		.cpu_ns = model->cpu_us * 1000,
		.waits = model->wait,
		.wait = thread->wait,
		.place.here = stack_hash(thread),
	};
	/* Where a dump does not name locks, threads that wait in one place are taken to wait for one. */
	if (model->wait && !thread->wait.address)
		sample.lock_identity = fingerprint_wait(model);
	if (!model->wait) {
		sample.frames = model->frames.items;
		sample.frame_count = model->frames.count;
	}
	if (before) {
		bool moved = has_moved(thread, gap_before(history, index));
		sample.runs = before->runs + moved;
		sample.exits = before->exits + moved;
		/* One that only checked its monitor did no work. */
		sample.cpu_ns = moved ? MAX(sample.cpu_ns, before->cpu_ns) : before->cpu_ns;
	}
	return sample;
}

static void add_samples(struct followed *followed, const struct history *history, size_t start)
{
	_cleanup_(vector_done) VECTOR(const struct dump_thread *) latest_first = {0};
	size_t last = history->dumps.count - 1;
	VECTOR_ADD(&latest_first, followed->last);
	for (const struct dump_thread *at = followed->last->earlier; at && latest_first.count <= last - start;
	     at = at->earlier)
		VECTOR_ADD(&latest_first, at);
	/* One that is younger than the window has not lasted through it. */
	size_t count = latest_first.count > last - start ? latest_first.count : 1;

	struct activity *activity = &followed->observed.activity;
	for (size_t i = count; i-- > 0;) {
		struct sample sample = sample_of(history, last - i, latest_first.items[i],
		                                 activity->samples ? &activity->last : NULL);
		/* Only the last dump has native frames, and with them a native wait. */
		if (followed->last->joined_frames &&
		    dump_thread_has_same_stack(latest_first.items[i], followed->last)) {
			sample.waits = followed->last->model.wait;
			sample.wait = followed->last->wait;
			sample.lock_identity = 0;
		}
		activity_add(activity, &sample);
	}
	/* RUNNABLE is also said of a thread that sleeps in the kernel, so only its CPU time shows that it
	 * runs.
	 */
	if (!followed->last->model.wait && activity_cpu_percent(activity) >= STARVED_PERCENT)
		activity->runnable_samples = activity->samples;
}

/* Whether native code that is not the platform's was called from Java. */
static bool is_in_foreign_call(const struct thread *thread)
{
	FOREACH (frame, thread->frames) {
		if ((*frame)->kind == FRAME_JAVA)
			return (*frame)->native_method && (*frame)->origin == ORIGIN_APPLICATION;
		if ((*frame)->origin == ORIGIN_APPLICATION && starts_with((*frame)->function, "Java_"))
			return true;
	}
	return false;
}

/* Where threads were read one after another, a waiter's word on its owner is of another moment than the
 * owner's own wait. A monitor is among the owner's locks as of that wait. */
static bool wait_is_certain(const struct history *history, const struct dump_thread *thread)
{
	if (dump_thread_hides_timeout(thread))
		return false;
	if (dump_is_of_one_instant(history_last(history)) || thread->wait.kind == WAIT_MONITOR)
		return true;
	return still_since(history, thread, true) < history->dumps.count - 1;
}

static void follow(struct followed *followed, const struct history *history, size_t start)
{
	const struct dump_thread *thread = followed->last;
	struct observed *observed = &followed->observed;
	if (history->dumps.count > 1 && thread->earlier)
		observed->thread->still_dumps = history->dumps.count - still_since(history, thread, false);
	add_samples(followed, history, start);
	observed->in_foreign_call = is_in_foreign_call(observed->thread);
	observed->confirmation = wait_is_certain(history, thread);

	size_t since = MIN(still_since(history, thread, true), start);
	uint64_t before_window_us = history_time_since(history, since) - history_time_since(history, start);
	followed->age = (struct thread_age){observed->thread->tid, before_window_us, before_window_us};
	observed->age = &followed->age;
}

static int by_tid(const void *left, const void *right)
{
	return COMPARE((*(struct observed *const *)left)->thread->tid,
	               (*(struct observed *const *)right)->thread->tid);
}

void motion_follow(struct analysis *analysis, const struct history *history)
{
	for (size_t i = 1; i < history->dumps.count; i++)
		link_threads(history->dumps.items[i - 1], history->dumps.items[i]);
	size_t start = window_start(history);
	if (start < history->dumps.count - 1)
		analysis->window_start_us = LAST_SAMPLE_US - history_time_since(history, start) + 1;

	struct report *report = analysis->report;
	const struct dump_threads *threads = &history_last(history)->threads;
	FOREACH (thread, *threads)
		VECTOR_ADD(&report->threads, (*thread)->model);
	for (size_t i = 0; i < threads->count; i++) {
		struct followed *followed = ARENA_NEW(&report->arena, struct followed);
		followed->observed.thread = &report->threads.items[i];
		followed->last = threads->items[i];
		follow(followed, history, start);
		VECTOR_ADD(&analysis->threads, &followed->observed);
	}
	VECTOR_SORT(&analysis->threads, by_tid);
}

static bool stood_still(const struct analysis *analysis, const struct observed *thread)
{
	return thread->activity.first.time_us < analysis->window_start_us && !activity_ran(&thread->activity);
}

const char *motion_word_stillness(const struct analysis *analysis, const struct observed_vector *threads)
{
	FOREACH (thread, *threads)
		if (!stood_still(analysis, *thread))
			return "";
	return "; none moved between the last dumps";
}
