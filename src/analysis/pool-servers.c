#include "analysis/pool-servers.h"

#include "base/log.h"
#include "model/idle.h"

struct examination {
	const struct pool_setting *setting;
	const struct conclusion *conclusion;
	const struct pool_history *pool;
	struct tid_set roots;
	bool some_thread_computes;
};

/* One that waits for a still pool may have timed out and come back. */
static bool stays_in_wait(const struct waiters *waiters, size_t index)
{
	const struct wait *wait = waiters->threads[index]->thread->wait;
	const struct pool_history *pool =
		pool_histories_find(&waiters->analysis->pools, wait ? wait->pool : 0);
	return pool ? pool->is_still : waiter_has_lasted(waiters, index);
}

void pool_setting_init(struct pool_setting *setting, struct conclusion *conclusion)
{
	const struct waiters *waiters = &conclusion->waiters;
	*setting = (struct pool_setting){conclusion};
	conclusion_follow_chains(conclusion, stays_in_wait);
	for (size_t i = 0; i < waiters->count; i++) {
		const struct observed *thread = waiters->threads[i];
		if (waiter_is_stalled(waiters, i))
			tid_set_add(&setting->lock_holders,
			            waiters->threads[conclusion->chains[i].end]->thread->tid);
		if (thread->thread->role != ROLE_VM && !conclusion->cause_of[i] &&
		    activity_is_busy(&thread->activity))
			tid_set_add(&setting->computing, thread->thread->tid);
	}
	FOREACH (pool, waiters->analysis->pools.all) {
		if (!(*pool)->is_still)
			continue;
		FOREACH (tid, (*pool)->last.servers) {
			unsigned *count;
			MAP_RECALL(&setting->pools_served, *tid, count);
			++*count;
		}
	}
}

void pool_setting_done(struct pool_setting *setting)
{
	tid_set_done(&setting->lock_holders);
	tid_set_done(&setting->computing);
	map_done(&setting->pools_served);
}

/* A waiter that spins does not count. */
static bool another_thread_computes(const struct pool_setting *setting, const struct pool *pool)
{
	size_t spinning = 0;
	FOREACH (tid, pool->waiters)
		spinning += tid_set_has(&setting->computing, *tid);
	return setting->computing.count > spinning;
}

/* Whether the end of a server's chain serves another still pool, which may then be nearer the root. */
static bool is_behind_pool(const struct examination *examination, size_t server, size_t end)
{
	pid_t tid = examination->conclusion->waiters.threads[end]->thread->tid;
	const unsigned *served = map_get(&examination->setting->pools_served, tid);
	if (end == server)
		return examination->pool->last.kind == POOL_QUEUE && served && *served > 1;
	return served;
}

/* Whether the thread at the end of a chain works, or may be waiting for one that does. */
static bool is_at_work(const struct examination *examination, size_t end)
{
	const struct conclusion *conclusion = examination->conclusion;
	const struct observed *thread = conclusion->waiters.threads[end];
	const struct pool *pool = &examination->pool->last;
	const struct wait *wait = thread->thread->wait;
	if (conclusion->chains[end].on_cycle)
		return false;
	/* The holder or the consumer that was not found may be the one. */
	if (!pool->servers.count)
		return examination->some_thread_computes;
	/* With nothing lent, it is trying to make a first one, again and again. */
	if (pool->kind == POOL_RESOURCES && !pool->busy)
		return activity_cpu_percent(&thread->activity) >= STARVED_PERCENT;
	if (!activity_only_waits(&thread->activity) || thread->activity.samples < 2)
		return true;
	/* A holder that wakes uses what it holds, and a loop that wakes reads its channels. */
	if ((pool->kind == POOL_RESOURCES || (pool->unread_channels && !pool->queued)) &&
	    activity_ran(&thread->activity))
		return true;
	/* A long write stays in one call while its peer reads. */
	if (wait->has_silence && wait->silence_us < activity_span_us(&thread->activity) / 2)
		return true;
	/* The queue is a stock, from which it takes when it has work. */
	if (pool->kind == POOL_QUEUE && thread_is_idle(thread->thread))
		return true;
	/* Its chain ends here since what it waits for is moving, or is a process that jhang does not follow.
	 */
	if (wait->pool || wait->owner || wait->kind == WAIT_CHILD || wait->owner_state == OWNER_PROCESS)
		return pool->kind != POOL_CARRIERS;
	/* Nothing says who is to complete a future or open a latch. */
	bool awaits_some_thread = wait->kind == WAIT_PARK || wait->kind == WAIT_OBJECT_WAIT;
	return awaits_some_thread && examination->some_thread_computes && pool->kind != POOL_CARRIERS;
}

/* Pinned carriers that wait for such a thread are the root themselves. */
static bool needs_a_carrier(const struct thread *thread)
{
	return thread->tid < 0 || thread->virtual_thread;
}

static bool is_behind_lock(const struct examination *examination, size_t server, size_t end)
{
	const struct waiters *waiters = &examination->conclusion->waiters;
	const struct wait *wait = waiters->threads[end]->thread->wait;
	bool is_pool_cycle = examination->conclusion->chains[end].on_cycle && wait && wait->pool;
	if (is_pool_cycle || (examination->pool->last.kind == POOL_CARRIERS && end == server))
		return false;
	return waiter_is_stalled(waiters, server) ||
	       (end != server &&
	        tid_set_has(&examination->setting->lock_holders, waiters->threads[end]->thread->tid));
}

/* Returns whether it is at work. */
static bool examine_server(struct examination *examination, size_t server, struct pool_servers *servers)
{
	const struct conclusion *conclusion = examination->conclusion;
	enum pool_kind kind = examination->pool->last.kind;
	struct cause *explanation = conclusion_explanation(conclusion, server);
	if (explanation) {
		servers->explained++;
		servers->explanation = explanation;
		return false;
	}

	size_t end = conclusion->chains[server].end;
	if (kind == POOL_CARRIERS && needs_a_carrier(conclusion->waiters.threads[end]->thread))
		end = server;
	pid_t tid = conclusion->waiters.threads[end]->thread->tid;
	bool works = is_at_work(examination, end);
	if (works)
		log_debug("thread %d: its pool may only be busy, since thread %d may be at work",
		          conclusion->waiters.threads[server]->thread->tid, tid);
	if (works && !examination->pool->was_reported)
		return true;
	servers->behind_locks += is_behind_lock(examination, server, end);
	servers->behind_pools += is_behind_pool(examination, server, end);
	if (tid_set_add(&examination->roots, tid))
		VECTOR_ADD(&servers->roots, end);
	return works;
}

void pool_servers_examine(struct pool_servers *servers, const struct pool_setting *setting,
                          const struct pool_history *history)
{
	const struct conclusion *conclusion = setting->conclusion;
	const struct pool *pool = &history->last;
	struct examination examination = {setting, conclusion, history,
	                                  .some_thread_computes = another_thread_computes(setting, pool)};
	const struct tid_list *members = pool_members(pool);
	*servers = (struct pool_servers){.count = members->count};
	size_t at_work = 0;
	FOREACH (tid, *members) {
		size_t at = waiters_index_of(&conclusion->waiters, *tid);
		/* A waiter that has ended gave up. A server that has ended made room. */
		at_work +=
			at == CHAIN_END ? pool->servers.count > 0 : examine_server(&examination, at, servers);
	}
	tid_set_done(&examination.roots);
	/* Among the holders there may be a thread that keeps trying to make another connection. */
	servers->at_work = pool->kind == POOL_RESOURCES ? 2 * at_work >= servers->count : at_work > 0;
}

void pool_servers_done(struct pool_servers *servers)
{
	free(servers->roots.items);
}

/* For how long a watcher has seen it do nothing but wait. */
static uint64_t time_without_work(const struct observed *thread)
{
	const struct wait *wait = thread->thread->wait;
	if (!thread->age || thread->thread->tid < 0 || !wait || wait->pool)
		return UINT64_MAX;
	if (wait->has_silence)
		return MIN(wait->silence_us, thread->age->still_us);
	bool wakes_in_vain = thread->activity.signal_runs || wait_has(wait, TRAIT_RECHECKS) ||
	                     (wait->timed && !wait_has(wait, TRAIT_ENDS_WITH_DATA));
	return wakes_in_vain ? MIN(thread->age->still_us, thread->age->quiet_us) : thread->age->asleep_us;
}

/* Nothing can have come back while every thread slept that could have given it. */
static uint64_t time_all_slept(const struct waiters *waiters, const struct pool *pool)
{
	bool all_are_known =
		pool->servers.count && (pool->kind != POOL_RESOURCES || pool->servers.count >= pool->busy);
	uint64_t least = all_are_known ? UINT64_MAX : 0;
	FOREACH (tid, pool->servers) {
		size_t at = waiters_index_of(waiters, *tid);
		const struct thread_age *age = at == CHAIN_END ? NULL : waiters->threads[at]->age;
		least = MIN(least, age ? age->asleep_us : 0);
	}
	return least;
}

uint64_t pool_servers_age(const struct waiters *waiters, const struct pool_history *history,
                          const struct pool_servers *servers)
{
	const struct pool *pool = &history->last;
	/* An event loop's mark does not count the input that it has handled. */
	bool mark_counts = pool->queued || !pool->unread_channels;
	uint64_t age_us = MAX(mark_counts ? history->age_us : 0, time_all_slept(waiters, pool));
	if (!pool->servers.count || (pool->kind == POOL_RESOURCES && !pool->busy))
		return age_us;
	uint64_t least = UINT64_MAX, most = 0;
	FOREACH (root, servers->roots) {
		least = MIN(least, time_without_work(waiters->threads[*root]));
		most = MAX(most, time_without_work(waiters->threads[*root]));
	}
	return MIN(age_us, pool->kind == POOL_RESOURCES ? most : least);
}
