#include "postmortem/dumps/judge/executors.h"

#include <ctype.h>

#include "analysis/fingerprint.h"
#include "analysis/groups.h"
#include "analysis/words.h"
#include "base/hash.h"
#include "base/text.h"
#include "model/idioms.h"
#include "model/idle.h"
#include "postmortem/dumps/judge/motion.h"
#include "postmortem/dumps/judge/shortage.h"

/* "pool-3-thread-17" gives "pool-3-thread-*". Jetty adds what a worker is doing to its name. */
static const char *name_pattern(struct arena *arena, const char *name)
{
	const char *end = strstr(name, "-acceptor-") ?: strchr(name, '\0');
	while (end > name && !isdigit((unsigned char)end[-1]))
		end--;
	const char *start = end;
	while (start > name && isdigit((unsigned char)start[-1]))
		start--;
	if (start == end)
		return name;
	return arena_printf(arena, "%.*s*%s", (int)(start - name), name,
	                    starts_with(end, "-acceptor-") ? "" : end);
}

static bool is_event_loop(const struct thread *thread)
{
	return thread_find_frame(thread, IDIOM_EVENT_LOOP);
}

/* `known` has the answers by list of frames, which threads with equal stacks share. */
static bool is_worker(struct map *known, const struct thread *thread)
{
	bool *answer;
	if (!MAP_RECALL(known, frame_list_key(&thread->frames), answer))
		*answer = thread_find_frame(thread, IDIOM_WORKER) || is_event_loop(thread);
	return *answer;
}

static void gather(const struct analysis *analysis, struct thread_groups *pools)
{
	_cleanup_(map_done) struct map known = {0};
	struct arena *arena = &analysis->report->arena;
	FOREACH (each, analysis->threads) {
		struct thread *thread = (*each)->thread;
		if (!thread->name || !is_worker(&known, thread))
			continue;
		thread->pool = name_pattern(arena, thread->name);
		thread_groups_add(pools, hash_string(HASH_START, thread->pool), *each);
	}
}

/* A server may keep some workers for good, to accept connections and to select. */
static bool only_listens(const struct thread *thread)
{
	return thread_is_idle(thread) && thread->wait->kind == WAIT_IO;
}

/* It sleeps or computes otherwise, which is what tasks do. */
static bool is_held_up(const struct thread *thread)
{
	return thread_awaits_answer(thread) || wait_has(thread->wait, TRAIT_LOCK) || shortage_of(thread);
}

static bool awaits_future(const struct thread *thread)
{
	const struct frame *frame = thread->wait ? thread_find_frame(thread, IDIOM_AWAITS_RESULT) : NULL;
	return frame && !thread_is_idle(thread) &&
	       contains_any(frame->function, STRINGS("Future", "ForkJoinTask"));
}

/* "190 wait in Main.query (io a socket)" */
static const char *commonest_place(struct arena *arena, const struct observed_vector *workers)
{
	_cleanup_(thread_groups_done) struct thread_groups places = {0};
	FOREACH (worker, *workers)
		if ((*worker)->thread->wait)
			thread_groups_add(&places, fingerprint_wait((*worker)->thread), *worker);
	const struct observed_vector *most = NULL;
	FOREACH (place, places.all)
		if (!most || (*place)->count > most->count)
			most = *place;
	if (!most)
		return "none waits";
	const struct thread *first = most->items[0]->thread;
	return arena_printf(arena, "%s %s%s (%s)", word_threads(arena, most, 1), word_waits(most->count),
	                    word_place(arena, first, 0), word_wait(arena, first->wait));
}

struct tally {
	size_t idle, held_up, on_futures, carriers, told;
};

static struct tally count_workers(const struct observed_vector *workers, const struct tid_set *told)
{
	struct tally tally = {0};
	FOREACH (worker, *workers) {
		const struct thread *thread = (*worker)->thread;
		tally.idle += thread_is_idle(thread);
		tally.held_up += is_held_up(thread);
		tally.on_futures += awaits_future(thread);
		tally.carriers += dump_thread_of(*worker)->is_carrier;
		tally.told += tid_set_has(told, thread->tid);
	}
	return tally;
}

static void add_note(struct report *report, enum cause_kind cause, const struct observed_vector *workers,
                     const char *summary)
{
	VECTOR_ADD(&report->notes, (struct note){cause, summary, observed_tids(&report->arena, workers)});
}

static size_t count_pinned(const struct analysis *analysis)
{
	size_t count = 0;
	FOREACH (each, analysis->threads)
		count += thread_find_frame((*each)->thread, IDIOM_PINNED) != NULL;
	return count;
}

static void note_if_full(const struct analysis *analysis, const struct observed_vector *workers,
                         const struct tid_set *told, size_t pinned)
{
	struct report *report = analysis->report;
	struct arena *arena = &report->arena;
	size_t count = workers->count;
	struct tally tally = count_workers(workers, told);
	if (!count || tally.idle || 2 * tally.told > count)
		return;

	const char *pool = word_clipped(arena, workers->items[0]->thread->pool);
	const char *still = motion_word_stillness(analysis, workers);
	if (tally.carriers == count && (pinned >= count || tally.held_up == count || *still))
		add_note(
			report, CAUSE_CARRIERS_PINNED, workers,
			arena_printf(
				arena,
				"each carrier in \"%s\" (%zu) has a virtual thread that waits or does not move%s",
				pool, count, still));
	else if (tally.on_futures == count)
		add_note(
			report, CAUSE_POOL_STARVED, workers,
			arena_printf(
				arena,
				"each worker in \"%s\" (%zu) waits for a future: %s%s; if those tasks are queued in "
				"the same pool, none will ever run",
				pool, count, commonest_place(arena, workers), still));
	else if (count > 1 && 2 * tally.held_up > count)
		add_note(report, CAUSE_POOL_SATURATED, workers,
		         arena_printf(arena, "no worker in \"%s\" (%zu) is idle: %s%s", pool, count,
		                      commonest_place(arena, workers), still));
}

/* Each serves its own connections, so the others' being idle does not help. */
static void note_blocked_loops(const struct analysis *analysis, const struct observed_vector *loops,
                               const struct tid_set *told)
{
	struct arena *arena = &analysis->report->arena;
	_cleanup_(vector_done) struct observed_vector blocked = {0};
	FOREACH (loop, *loops) {
		const struct thread *thread = (*loop)->thread;
		bool sleeps = thread->wait && thread->wait->kind == WAIT_SLEEP;
		if ((is_held_up(thread) || sleeps) && !tid_set_has(told, thread->tid))
			VECTOR_ADD(&blocked, *loop);
	}
	if (blocked.count)
		add_note(analysis->report, CAUSE_POOL_SATURATED, &blocked,
		         arena_printf(arena, "an event loop is blocked: %s%s",
		                      commonest_place(arena, &blocked),
		                      motion_word_stillness(analysis, &blocked)));
}

void executors_add(const struct analysis *analysis, const struct tid_set *told)
{
	_cleanup_(thread_groups_done) struct thread_groups pools = {0};
	gather(analysis, &pools);
	size_t pinned = pools.all.count ? count_pinned(analysis) : 0;
	FOREACH (pool, pools.all) {
		_cleanup_(vector_done) struct observed_vector workers = {0};
		FOREACH (worker, **pool)
			if (!only_listens((*worker)->thread))
				VECTOR_ADD(&workers, *worker);
		if (is_event_loop((*pool)->items[0]->thread))
			note_blocked_loops(analysis, &workers, told);
		else
			note_if_full(analysis, &workers, told, pinned);
	}
}
