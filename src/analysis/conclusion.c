#include "analysis/conclusion.h"

#include "analysis/fingerprint.h"
#include "base/hash.h"
#include "base/log.h"

void conclusion_init(struct conclusion *conclusion, const struct analysis *analysis)
{
	size_t count = analysis->threads.count;
	*conclusion = (struct conclusion){0};
	waiters_init(&conclusion->waiters, analysis);
	conclusion->cause_of = arena_alloc(&conclusion->arena, count, sizeof(*conclusion->cause_of));
	conclusion->held_up_by = arena_alloc(&conclusion->arena, count, sizeof(*conclusion->held_up_by));
	conclusion->chains = arena_alloc(&conclusion->arena, count, sizeof(*conclusion->chains));
}

void conclusion_done(struct conclusion *conclusion)
{
	FOREACH (cause, conclusion->causes) {
		free((*cause)->threads.items);
		free((*cause)->blocked.items);
	}
	free(conclusion->causes.items);
	map_done(&conclusion->by_key);
	arena_done(&conclusion->arena);
	waiters_done(&conclusion->waiters);
}

struct cause *conclusion_new_cause(struct conclusion *conclusion)
{
	struct cause *cause = ARENA_NEW(&conclusion->arena, struct cause);
	cause->detector = conclusion->detector;
	cause->kind = conclusion->detector->cause;
	VECTOR_ADD(&conclusion->causes, cause);
	return cause;
}

static uint64_t detectors_key(const struct conclusion *conclusion, uint64_t key)
{
	return hash_string(key, conclusion->detector->name);
}

struct cause *conclusion_find_cause(const struct conclusion *conclusion, uint64_t key)
{
	return key ? map_get(&conclusion->by_key, detectors_key(conclusion, key)) : NULL;
}

void conclusion_key_cause(struct conclusion *conclusion, uint64_t key, struct cause *cause)
{
	map_put(&conclusion->by_key, detectors_key(conclusion, key), cause);
}

struct cause *conclusion_cause_for(struct conclusion *conclusion, uint64_t key)
{
	struct cause *cause = conclusion_find_cause(conclusion, key);
	if (!cause) {
		cause = conclusion_new_cause(conclusion);
		conclusion_key_cause(conclusion, key, cause);
	}
	return cause;
}

uint64_t awaited_key(const struct wait *wait)
{
	if (!wait || (!wait->address && !wait_has(wait, TRAIT_KNOWN_BY_NAME)))
		return 0;
	return hash_string(hash_number(hash_number(HASH_START, wait->kind), wait->address), wait->object);
}

void conclusion_blame(struct conclusion *conclusion, struct cause *cause, size_t index)
{
	struct observed *thread = conclusion->waiters.threads[index];
	log_debug("thread %d: blamed by the detector \"%s\"", thread->thread->tid, cause->detector->name);
	VECTOR_ADD(&cause->threads, thread);
	conclusion->cause_of[index] = cause;
}

void conclusion_blame_waiter(struct conclusion *conclusion, struct cause *cause, size_t index)
{
	uint64_t waited = waiter_time_in_wait(&conclusion->waiters, index);
	cause->duration_us = MAX(cause->duration_us, waited);
	conclusion_blame(conclusion, cause, index);
}

void conclusion_add_blocked(struct conclusion *conclusion, struct cause *cause, size_t index)
{
	conclusion->held_up_by[index] = conclusion->held_up_by[index] ?: cause;
}

void cause_set_pool(struct cause *cause, const struct pool_history *pool)
{
	static const enum cause_kind kinds[] = {
		[POOL_EXECUTOR] = CAUSE_POOL_SATURATED,
		[POOL_CARRIERS] = CAUSE_CARRIERS_PINNED,
		[POOL_RESOURCES] = CAUSE_RESOURCE_EXHAUSTED,
		[POOL_QUEUE] = CAUSE_QUEUE_FULL,
	};
	cause->pool = pool;
	cause->kind = kinds[pool->last.kind];
	if (cause->is_cycle && pool->last.kind == POOL_EXECUTOR)
		cause->kind = CAUSE_POOL_STARVED;
}

struct cause *conclusion_explanation(const struct conclusion *conclusion, size_t index)
{
	size_t end = conclusion->chains[index].end;
	return conclusion->cause_of[index] ?: conclusion->cause_of[end] ?: conclusion->held_up_by[index] ?: conclusion->held_up_by[end];
}

void conclusion_blame_cycle(struct conclusion *conclusion, size_t start)
{
	const struct waiters *waiters = &conclusion->waiters;
	struct cause *cause = conclusion_new_cause(conclusion);
	cause->is_cycle = true;
	cause->duration_us = UINT64_MAX;

	_cleanup_(tid_set_done) struct tid_set seen = {0};
	_cleanup_(vector_done) struct index_vector members = {0};
	_cleanup_(map_done) struct map places = {0};
	waiters_gather(waiters, start, &seen, &members);
	FOREACH (at, members) {
		/* One of a pool's workers may be held up by another hang, and belongs with that. */
		if (conclusion->cause_of[*at] || waiters->links[*at].end != waiters->links[start].end)
			continue;
		/* Neither the order of the places nor how many threads are at each makes it another bug. */
		uint64_t place = fingerprint_wait(waiters->threads[*at]->thread);
		if (!map_get(&places, place))
			cause->fingerprint += place;
		map_put(&places, place, cause);

		const struct wait *wait = waiters->threads[*at]->thread->wait;
		const struct pool_history *pool =
			pool_histories_find(&waiters->analysis->pools, wait ? wait->pool : 0);
		if (pool && !cause->pool)
			cause_set_pool(cause, pool);
		uint64_t waited = waiter_time_in_wait(waiters, *at);
		cause->duration_us = MIN(cause->duration_us, waited);
		conclusion_blame(conclusion, cause, *at);
	}
}

void conclusion_follow_chains(struct conclusion *conclusion, thread_test *follows)
{
	const struct waiters *waiters = &conclusion->waiters;
	for (size_t i = 0; i < waiters->count; i++) {
		bool ends_here = conclusion->cause_of[i] || (follows && !follows(waiters, i));
		conclusion->chains[i].next = ends_here ? CHAIN_END : waiters->links[i].next;
	}
	chains_resolve(conclusion->chains, waiters->count);
}
