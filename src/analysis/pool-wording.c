#include "analysis/pool-wording.h"

#include "analysis/fingerprint.h"
#include "analysis/words.h"
#include "base/text.h"

#define POOLS_BEHIND_MAX 2

static const char *title(struct arena *arena, const struct pool *pool)
{
	return pool->name ? arena_printf(arena, "%s \"%s\"", pool->type, word_clipped(arena, pool->name))
	                  : pool->type;
}

static const char *waiting(struct arena *arena, const struct pool *pool)
{
	size_t count = pool->waiters.count;
	return arena_printf(arena, "%s %s", text_count(arena, count, "thread"), word_waits(count));
}

/* "200 busy workers and 60 tasks queued" */
static const char *figures(struct arena *arena, const struct pool *pool)
{
	switch (pool->kind) {
	case POOL_EXECUTOR:
		if (!pool->queued && pool->unread_channels)
			return arena_printf(arena, "unread input on %s",
			                    text_count(arena, pool->unread_channels, "channel"));
		if (!pool->queued)
			return arena_printf(arena, "%s, and %s to give it a task",
			                    text_count(arena, pool->servers.count, "busy worker"),
			                    waiting(arena, pool));
		return arena_printf(arena, "%s and %s queued",
		                    text_count(arena, pool->servers.count, "busy worker"),
		                    text_count(arena, pool->queued, "task"));
	case POOL_CARRIERS:
		return arena_printf(arena, "%s and %s ready to run",
		                    text_count(arena, pool->servers.count, "pinned carrier"),
		                    text_count(arena, pool->queued, "virtual thread"));
	case POOL_RESOURCES:
		return arena_printf(arena, "%zu of %zu lent and none free, and %s", pool->busy,
		                    MAX(pool->limit, pool->size), waiting(arena, pool));
	case POOL_QUEUE:
		return arena_printf(arena, "%s and no room, and %s", text_count(arena, pool->size, "item"),
		                    waiting(arena, pool));
	}
	return "";
}

static size_t count_alike(const struct cause *cause)
{
	uint64_t place = fingerprint_wait(cause->threads.items[0]->thread);
	size_t count = 0;
	FOREACH (thread, cause->threads)
		count += fingerprint_wait((*thread)->thread) == place;
	return count;
}

static const char *whereabouts(struct arena *arena, const struct cause *cause)
{
	const struct observed *first = cause->threads.items[0];
	const struct wait *wait = first->thread->wait;
	size_t alike = count_alike(cause);
	const char *who = word_thread(arena, first);
	if (alike > 1)
		who = arena_printf(arena, "%s and %zu more", who, alike - 1);
	return arena_printf(arena, "%s %s%s%s", who, word_waits(alike), word_place(arena, first->thread, 0),
	                    wait ? arena_printf(arena, " (%s)", word_wait(arena, wait)) : "");
}

const char *summarise_pool(struct arena *arena, const struct cause *cause)
{
	static const char *const standstill[] = {
		[POOL_EXECUTOR] = "no task was completed",
		[POOL_CARRIERS] = "none got a carrier",
		[POOL_RESOURCES] = "none came back",
		[POOL_QUEUE] = "none was taken",
	};
	const struct pool *pool = &cause->pool->last;
	const char *root = pool->kind == POOL_QUEUE
	                           ? "no consumer was found, so it may have ended"
	                           : "no thread was found to hold one, so they may have leaked";
	if (pool->kind == POOL_RESOURCES && !pool->busy)
		root = "it has made no new one";
	if (pool->servers.count)
		root = whereabouts(arena, cause);
	if (cause->progress == PROGRESS_SPINNING)
		root = arena_printf(arena, "%s, and woke only to wait again, as a slow batch would too",
		                    root);
	return arena_printf(arena, "%s has %s; %s in %s; %s", title(arena, pool), figures(arena, pool),
	                    standstill[pool->kind], word_span(arena, cause->duration_us), root);
}

/* Why the cycle is only a stall. */
static const char *way_out(const struct cause *cause)
{
	if (cause->detector->kind != FINDING_STALL || cause->pool->last.kind != POOL_EXECUTOR)
		return "";
	if (cause->pool->last.can_grow)
		return "; more work would make the pool grow";
	FOREACH (member, cause->threads)
		if ((*member)->thread->wait && (*member)->thread->wait->timed)
			return "; only a timeout ends the wait";
	return "; a timer or another thread may yet end the wait";
}

const char *summarise_pool_cycle(struct arena *arena, const struct cause *cause)
{
	static const char *const awaited[] = {
		[POOL_EXECUTOR] = "a queued task that only they could run",
		[POOL_CARRIERS] = "a virtual thread that has no carrier",
		[POOL_RESOURCES] = "one more, and only they could give one back",
		[POOL_QUEUE] = "room that only they could make",
	};
	const struct pool *pool = &cause->pool->last;
	const struct observed_vector *threads = &cause->threads;
	const char *where = word_place(arena, threads->items[0]->thread, 0);
	FOREACH (member, *threads) {
		const struct wait *wait = (*member)->thread->wait;
		if (wait && !wait->pool)
			return arena_printf(arena, "%s has %s; %s waits%s for %s, which leads back to it%s",
			                    title(arena, pool), figures(arena, pool),
			                    word_thread(arena, *member),
			                    word_place(arena, (*member)->thread, 0),
			                    word_awaited(arena, wait), way_out(cause));
	}
	if (threads->count == 1)
		return arena_printf(arena, "%s has %s; %s waits%s for that, and only it could move it on%s",
		                    title(arena, pool), figures(arena, pool), word_threads(arena, threads, 1),
		                    where, way_out(cause));
	return arena_printf(arena, "%s has %s; %s wait%s for %s%s", title(arena, pool), figures(arena, pool),
	                    word_threads(arena, threads, 2), where, awaited[pool->kind], way_out(cause));
}

static bool holds_up(const struct conclusion *conclusion, const struct cause *cause, const struct pool *pool)
{
	const struct tid_list *members = pool_members(pool);
	size_t held = 0;
	FOREACH (tid, *members) {
		size_t at = waiters_index_of(&conclusion->waiters, *tid);
		held += at != CHAIN_END && conclusion_explanation(conclusion, at) == cause;
	}
	return 2 * held > members->count;
}

static bool observed_has(const struct observed_vector *threads, pid_t tid)
{
	FOREACH (thread, *threads)
		if ((*thread)->thread->tid == tid)
			return true;
	return false;
}

static bool is_beside(const struct cause *cause, const struct pool *pool)
{
	return cause->kind == CAUSE_POOL_SATURATED && pool->kind == POOL_EXECUTOR && pool->servers.count &&
	       observed_has(&cause->threads, pool->servers.items[0]);
}

const char *summary_with_pools_behind(struct arena *arena, const struct conclusion *conclusion,
                                      const struct cause *cause, const char *summary)
{
	size_t named = 0;
	FOREACH (history, conclusion->waiters.analysis->pools.all) {
		const struct pool *pool = &(*history)->last;
		if (*history == cause->pool || !pool_is_wanted(pool) || !holds_up(conclusion, cause, pool))
			continue;
		summary = arena_printf(arena, "%s; %s %s has %s", summary,
		                       is_beside(cause, pool) ? "likewise" : "as a result",
		                       title(arena, pool), figures(arena, pool));
		if (++named == POOLS_BEHIND_MAX)
			break;
	}
	return summary;
}
