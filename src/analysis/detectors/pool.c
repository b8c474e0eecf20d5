/* A pool or a queue that has not moved, blamed on the threads at the ends of its servers' chains. */
#include "analysis/detectors/each.h"
#include "analysis/fingerprint.h"
#include "analysis/pool-servers.h"
#include "analysis/pool-wording.h"
#include "base/hash.h"
#include "base/log.h"

/* A pool that an earlier inspection found may show again only once its waiters are back. */
static bool suspects(const struct waiters *waiters, size_t index)
{
	const struct observed *thread = waiters->threads[index];
	const struct standstills *standstills = waiters->analysis->standstills;
	if (standstills && standstills->missing && thread->thread->role == ROLE_JAVA && thread->age &&
	    thread->age->surveyed)
		return true;
	return map_get(&waiters->suspect_pools, thread->thread->tid);
}

static bool needs_longer_window(const struct waiters *waiters, size_t index)
{
	const struct observed *thread = waiters->threads[index];
	const struct pool_history *pool = map_get(&waiters->suspect_pools, thread->thread->tid);
	if (!pool || waiters->waits.items[index].stuck)
		return false;
	return !pool->last.servers.count || (thread->thread->wait && thread->thread->wait->pool) ||
	       activity_only_waits(&thread->activity);
}

/* Its threads' ages are judged in `find`, together with the pool's. */
static bool has_lasted(const struct waiters *waiters, size_t index)
{
	return false;
}

/* A pool that is found through its waiters need not be in the first look, nor in the last. */
static bool was_still_for_window(const struct analysis *analysis, const struct pool_history *pool)
{
	uint64_t start = analysis->window_start_us, end = analysis->pools.last_us;
	if (!pool->is_still || !start || end <= start)
		return false;
	return (analysis->threshold_us && pool->age_us >= analysis->threshold_us) ||
	       2 * (pool->last_us - pool->first_us) >= end - start;
}

/* Puts a thread that is in the commonest place first, where summaries and rules look. */
static void put_commonest_first(const struct waiters *waiters, struct index_vector *threads)
{
	_cleanup_(map_done) struct map counts = {0};
	size_t most = 0, best = 0;
	for (size_t i = 0; i < threads->count; i++) {
		struct place_count {
			size_t count, first;
		} * place;
		if (!MAP_RECALL(&counts, fingerprint_wait(waiters->threads[threads->items[i]]->thread),
		                place))
			place->first = i;
		if (++place->count > most) {
			most = place->count;
			best = place->first;
		}
	}
	threads->items[best] = TAKE(threads->items[0], threads->items[best]);
}

static void add_blocked(struct conclusion *conclusion, struct cause *cause, const struct tid_list *tids)
{
	FOREACH (tid, *tids) {
		size_t at = waiters_index_of(&conclusion->waiters, *tid);
		if (at != CHAIN_END)
			conclusion_add_blocked(conclusion, cause, at);
	}
}

static void add_members(struct conclusion *conclusion, struct cause *cause, const struct pool *pool)
{
	add_blocked(conclusion, cause, &pool->waiters);
	if (pool_runs_tasks(pool->kind))
		add_blocked(conclusion, cause, &pool->servers);
}

/* Executors that wait for one peer, or in one place as the loops of a group do, are in one outage. */
static uint64_t outage_key(const struct pool *pool, const struct thread *root)
{
	if (pool->kind != POOL_EXECUTOR)
		return pool->key;
	bool has_peer = root->wait && root->wait->kind == WAIT_IO && root->wait->object;
	return has_peer ? hash_string(HASH_START, root->wait->object) : fingerprint_wait(root);
}

static struct cause *blame_roots(struct conclusion *conclusion, const struct pool_history *history,
                                 const struct pool_servers *servers)
{
	const struct waiters *waiters = &conclusion->waiters;
	const struct pool *pool = &history->last;
	size_t first = servers->roots.items[0];
	if (conclusion->chains[first].on_cycle) {
		conclusion_blame_cycle(conclusion, first);
		return conclusion->cause_of[first];
	}

	struct cause *cause =
		conclusion_cause_for(conclusion, outage_key(pool, waiters->threads[first]->thread));
	FOREACH (root, servers->roots)
		conclusion_blame(conclusion, cause, *root);
	if (cause->pool)
		return cause;
	cause_set_pool(cause, history);
	/* Who comes for what has leaked is chance, so the pool's name says more than their stacks. */
	cause->fingerprint = pool->servers.count
	                             ? fingerprint_wait(waiters->threads[first]->thread)
	                             : hash_string(hash_string(HASH_START, pool->type), pool->name);
	return cause;
}

static enum progress progress_of(const struct waiters *waiters, const struct pool_history *pool,
                                 const struct pool_servers *servers)
{
	size_t first = servers->roots.items[0];
	if (servers->at_work)
		return PROGRESS_WORKING;
	if (waiter_may_await_starved(waiters, first))
		return PROGRESS_STARVED;
	bool retries = pool->last.servers.count && activity_ran(&waiters->threads[first]->activity);
	return retries ? PROGRESS_SPINNING : PROGRESS_NONE;
}

static void add_cause(struct conclusion *conclusion, const struct pool_history *history,
                      struct pool_servers *servers)
{
	const struct waiters *waiters = &conclusion->waiters;
	put_commonest_first(waiters, &servers->roots);
	size_t first = servers->roots.items[0];
	const struct observed *thread = waiters->threads[first];
	if (thread->held || rules_ignore(waiters->analysis->rules, thread->thread)) {
		log_debug("thread %d: no stall of its pool, since it is held or a rule ignores it",
		          thread->thread->tid);
		return;
	}

	struct cause *cause = blame_roots(conclusion, history, servers);
	uint64_t age_us = pool_servers_age(waiters, history, servers);
	cause->is_old |= age_us >= waiters->analysis->threshold_us || history->was_reported;
	if (cause->is_old)
		standstill_set_reported(waiters->analysis->standstills, history->last.key);
	if (cause->pool == history) {
		cause->duration_us = age_us + history->last_us - history->first_us;
		cause->progress = progress_of(waiters, history, servers);
	}
	add_members(conclusion, cause, &history->last);
}

/* Returns false if another pool, nearer the root, should have its turn first. */
static bool judge(struct conclusion *conclusion, const struct pool_setting *setting,
                  const struct pool_history *pool, bool may_defer)
{
	_cleanup_(pool_servers_done) struct pool_servers servers;
	pool_servers_examine(&servers, setting, pool);
	size_t half = (servers.count + 1) / 2;
	if (servers.explanation && servers.explained >= half) {
		add_members(conclusion, servers.explanation, &pool->last);
		return true;
	}
	if (may_defer && (servers.behind_pools >= half || servers.at_work))
		return false;
	/* One that was reported has not recovered until it moves. A lock is nearer the root, and is the next
	 * detector's. */
	if ((!servers.at_work || pool->was_reported) && servers.roots.count &&
	    2 * servers.behind_locks <= servers.count)
		add_cause(conclusion, pool, &servers);
	return true;
}

static void find(struct conclusion *conclusion)
{
	/* A thread that holds a connection, or drains a queue, is often some executor's worker as well. */
	static const enum pool_kind order[] = {POOL_RESOURCES, POOL_QUEUE, POOL_CARRIERS, POOL_EXECUTOR};
	const struct analysis *analysis = conclusion->waiters.analysis;
	_cleanup_(vector_done) VECTOR(const struct pool_history *) deferred = {0};
	_cleanup_(pool_setting_done) struct pool_setting setting;
	pool_setting_init(&setting, conclusion);
	for (size_t i = 0; i < ELEMENTS(order); i++)
		FOREACH (pool, analysis->pools.all)
			if ((*pool)->last.kind == order[i] && was_still_for_window(analysis, *pool) &&
			    !judge(conclusion, &setting, *pool, true))
				VECTOR_ADD(&deferred, *pool);
	FOREACH (pool, deferred)
		judge(conclusion, &setting, *pool, false);
}

static const char *summarise(struct arena *arena, const struct cause *cause)
{
	return cause->is_cycle ? summarise_pool_cycle(arena, cause) : summarise_pool(arena, cause);
}

const struct detector pool_detector = {
	.name = "pool",
	.kind = FINDING_STALL,
	.cause = CAUSE_POOL_SATURATED,
	.suspects = suspects,
	.has_lasted = has_lasted,
	.needs_longer_window = needs_longer_window,
	.find = find,
	.summarise = summarise,
};
