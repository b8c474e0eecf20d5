#include "analysis/waiters.h"

#include "analysis/idle.h"
#include "analysis/polling.h"
#include "base/log.h"

static int compare_tid(const void *key, const void *element)
{
	return COMPARE(*(const pid_t *)key, (*(struct observed *const *)element)->thread->tid);
}

size_t waiters_index_of(const struct waiters *waiters, pid_t tid)
{
	struct observed *const *found =
		bsearch(&tid, waiters->threads, waiters->count, sizeof(*waiters->threads), compare_tid);
	return found ? (size_t)(found - waiters->threads) : CHAIN_END;
}

static bool has_lost_its_owner(const struct wait *wait)
{
	return wait_has(wait, TRAIT_LOCK) && wait_owner_is_lost(wait);
}

static uint64_t lock_key(const struct sample *sample)
{
	return sample->lock_identity ?: sample->wait.address;
}

/* Those at the back of a long queue sleep on, and an unfair lock can go back to one owner again and again.
 * Only those at the front show that the queue is served. */
static void note_busy_lock(struct waiters *waiters, const struct activity *activity)
{
	const struct sample *first = &activity->first;
	if (activity->spin_lock && activity->left_spin)
		map_put(&waiters->busy_locks, activity->spin_lock, waiters);
	if (!first->waits || wait_has(&first->wait, TRAIT_POLLS) ||
	    !wait_has(&first->wait, TRAIT_LOCK | TRAIT_NATIVE_SIGNAL) || first->wait.timed ||
	    !lock_key(first))
		return;
	bool only_checks = wait_has(&first->wait, TRAIT_RECHECKS) && !activity->wait_changed;
	if (only_checks ? activity_was_woken(activity) : activity_ran(activity))
		map_put(&waiters->busy_locks, lock_key(activity->wait_changed ? first : &activity->last),
		        waiters);
}

/* Every JVM has Java threads that sleep for good. If even those ran, a wall-clock profiler signals them all.
 */
static uint64_t count_signal_runs(const struct analysis *analysis)
{
	const size_t witnesses_min = 3;
	uint64_t least = UINT64_MAX;
	size_t witnesses = 0;
	FOREACH (thread, analysis->threads) {
		if ((*thread)->thread->role != ROLE_JAVA || (*thread)->thread->tid < 0 ||
		    (*thread)->activity.first.time_us >= analysis->window_start_us ||
		    activity_cpu_percent(&(*thread)->activity) > 1)
			continue;
		least = MIN(least, activity_runs(&(*thread)->activity));
		witnesses++;
	}
	return witnesses >= witnesses_min ? least : 0;
}

static bool any_owner_works(const struct waiters *waiters, const struct wait *wait)
{
	FOREACH (tid, wait->owners) {
		size_t at = waiters_index_of(waiters, *tid);
		if (at == CHAIN_END)
			return true;
		const struct observed *owner = waiters->threads[at];
		const struct wait *own = owner->thread->wait;
		/* One that waits for a pool itself may give up and come back, which serves nobody. */
		bool works = !own || (!own->pool && activity_ran(&owner->activity) &&
		                      !activity_only_waits(&owner->activity));
		if (works && !waiters->waits.items[at].stuck)
			return true;
	}
	return false;
}

/* Whether it needs just one of its owners, and one of them is at work. */
static bool is_being_served(const struct waiters *waiters, const struct wait *wait)
{
	const bool *served =
		wait->any_owner_will_do ? map_get(&waiters->served, (uintptr_t)wait->owners.items) : NULL;
	return served && *served;
}

static size_t link_from(struct waiters *waiters, size_t index)
{
	const struct thread_wait *thread = &waiters->waits.items[index];
	const struct wait *wait = thread->wait;
	if (!wait || !wait->owner)
		return CHAIN_END;
	if (!wait->any_owner_will_do || !wait->owners.count)
		return waiters_index_of(waiters, wait->owner);

	bool *served;
	if (!MAP_RECALL(&waiters->served, (uintptr_t)wait->owners.items, served))
		*served = any_owner_works(waiters, wait);
	return *served ? CHAIN_END : waiters_index_of(waiters, thread->followed);
}

/* Lets a watcher skip the window for a pool that is merely busy. */
static bool pool_may_be_old(const struct waiters *waiters, const struct pool_history *pool)
{
	uint64_t threshold = waiters->analysis->threshold_us;
	size_t asleep = 0, still = 0;
	FOREACH (tid, pool->last.servers) {
		size_t at = waiters_index_of(waiters, *tid);
		const struct observed *server = at == CHAIN_END ? NULL : waiters->threads[at];
		const struct thread_age *age = server ? server->age : NULL;
		asleep += age && age->asleep_us >= threshold;
		still += !age || (age->sleeps && age->still_us >= threshold) ||
		         (server->thread->wait && server->thread->wait->pool);
	}
	if (pool->was_reported || (asleep && asleep == pool->last.servers.count))
		return true;
	return pool->age_us >= threshold && (still || !pool->last.servers.count || !pool->last.busy);
}

static void note_suspect_pool(struct waiters *waiters, const struct pool_history *pool)
{
	if (!pool->is_still || (waiters->analysis->threshold_us && !pool_may_be_old(waiters, pool)))
		return;
	FOREACH (tid, pool->last.servers)
		map_put(&waiters->suspect_pools, *tid, (void *)pool);
	FOREACH (tid, pool->last.waiters)
		map_put(&waiters->suspect_pools, *tid, (void *)pool);
}

void waiters_init(struct waiters *waiters, const struct analysis *analysis)
{
	*waiters = (struct waiters){analysis, analysis->threads.items, analysis->threads.count};
	waiters->links = xcalloc(waiters->count, sizeof(*waiters->links));
	waiters->waits =
		(struct thread_waits){xcalloc(waiters->count, sizeof(struct thread_wait)), waiters->count};
	uint64_t signal_runs = count_signal_runs(analysis);
	for (size_t i = 0; i < waiters->count; i++) {
		struct observed *thread = waiters->threads[i];
		thread->activity.signal_runs = signal_runs;
		/* Whatever a crash handler waits for, the crash is the cause. */
		const struct wait *wait = thread->activity.last.crash_mark ? NULL : thread->thread->wait;
		waiters->waits.items[i] = (struct thread_wait){thread->thread->tid, wait};
		note_busy_lock(waiters, &thread->activity);
		waiters->starved += activity_is_surely_starved(&thread->activity);
	}
	find_stuck_threads(&waiters->waits);
	for (size_t i = 0; i < waiters->count; i++)
		waiters->links[i].next = link_from(waiters, i);
	chains_resolve(waiters->links, waiters->count);
	FOREACH (pool, analysis->pools.all)
		note_suspect_pool(waiters, *pool);
}

void waiters_done(struct waiters *waiters)
{
	free(waiters->links);
	map_done(&waiters->suspect_pools);
	free(waiters->waits.items);
	map_done(&waiters->busy_locks);
	map_done(&waiters->served);
}

static bool wait_matters(const struct observed *waiter, const struct wait *wait)
{
	switch (wait_traits(wait->kind)->stalls) {
	case STALLS_NEVER:
		break;
	case STALLS_ALWAYS:
		return true;
	case STALLS_OUTSIDE_VM:
		return waiter->thread->role != ROLE_VM;
	case STALLS_IN_FOREIGN_CALL:
		return !wait->timed && waiter->in_foreign_call;
	case STALLS_IF_UNINTERRUPTIBLE:
		return waiter->uninterruptible;
	}
	return false;
}

static const struct observed *owner_of(const struct waiters *waiters, size_t index)
{
	size_t next = waiters->links[index].next;
	return next == CHAIN_END ? NULL : waiters->threads[next];
}

bool waiter_is_suspect(const struct waiters *waiters, size_t index)
{
	const struct observed *waiter = waiters->threads[index], *owner = owner_of(waiters, index);
	const struct wait *wait = waiter->thread->wait;
	const struct rule_list *rules = waiters->analysis->rules;
	bool is_in_cycle_of_futures = wait && wait->owner_runs_stage && waiters->links[index].on_cycle;
	/* A team's own threads are in no call from Java, but the one that they wait for may be. */
	bool awaits_caller =
		wait && wait->kind == WAIT_BARRIER && owner && owner->in_foreign_call && owner->thread->wait;
	bool matters = wait && (wait_matters(waiter, wait) || is_in_cycle_of_futures || awaits_caller) &&
	               !(owner && queues_for_input(waiter->thread, owner->thread));
	if (!waiter->activity.last.exiting && !matters && !(wait && rules_watch(rules, waiter->thread)))
		return false;
	bool ignored = rules_ignore(rules, waiter->thread);
	if (ignored)
		log_debug("thread %d: no stall, since it matches a rule that ignores it",
		          waiter->thread->tid);
	return !ignored;
}

static bool was_seen_from_start(const struct waiters *waiters, const struct observed *thread)
{
	return thread->activity.first.time_us < waiters->analysis->window_start_us && !thread->held;
}

bool waiter_has_lasted(const struct waiters *waiters, size_t index)
{
	const struct observed *waiter = waiters->threads[index], *owner = owner_of(waiters, index);
	const struct activity *activity = &waiter->activity;
	const struct wait *wait = waiter->thread->wait;
	if (!wait || activity->wait_changed || !was_seen_from_start(waiters, waiter) ||
	    is_being_served(waiters, wait))
		return false;
	/* Among signals, a wait that has ended and begun again does not show in how often the thread ran. */
	if (activity->signal_runs && activity_runs(activity) &&
	    (wait->timed || (wait_has(wait, TRAIT_NATIVE_SIGNAL) && activity->turn_changed)))
		return false;
	/* A spin lock's word is the same whoever holds it. */
	if (wait->kind == WAIT_SPIN && map_get(&waiters->busy_locks, lock_key(&activity->last)))
		return false;
	/* Each of these proves that nothing was released between two samples. */
	if (activity->last.lock_epoch || has_lost_its_owner(wait) ||
	    (owner && was_seen_from_start(waiters, owner) && !activity_ran(&owner->activity)))
		return true;

	if (map_get(&waiters->busy_locks, lock_key(&activity->last)))
		return false;
	if (wait_has(wait, TRAIT_RECHECKS))
		return wait->owner_state != OWNER_UNKNOWN && !activity_was_woken(activity);
	return !activity_ran(activity);
}

bool waiter_is_old(const struct waiters *waiters, size_t index)
{
	const struct observed *waiter = waiters->threads[index], *owner = owner_of(waiters, index);
	const struct thread_age *age = waiter->age;
	const struct sample *last = &waiter->activity.last;
	uint64_t threshold = waiters->analysis->threshold_us;
	if (!threshold || (age && (age->reported || age->asleep_us >= threshold)))
		return true;
	if (polling_is_timed(waiter))
		return polling_age_us(waiters->analysis, waiter) >= threshold;
	if (!age || age->still_us < threshold)
		return false;
	/* One that takes its turns between a watcher's samples is always seen in the same place too. So its
	 * time in that place counts only where waking is no sign of a turn, or where its owner stood still as
	 * well. */
	bool wakes_in_vain = wait_has(&last->wait, TRAIT_RECHECKS) || last->lock_epoch || last->exiting ||
	                     last->crash_mark || has_lost_its_owner(&last->wait) ||
	                     waiter->activity.signal_runs;
	return wakes_in_vain || (owner && owner->age && owner->age->still_us >= threshold);
}

bool waiter_is_stalled(const struct waiters *waiters, size_t index)
{
	const struct observed *waiter = waiters->threads[index];
	bool exit_drags_on = waiter->activity.first.exiting && waiter->activity.last.exiting &&
	                     was_seen_from_start(waiters, waiter);
	return (exit_drags_on || waiter_has_lasted(waiters, index)) && waiter_is_old(waiters, index) &&
	       waiter_is_suspect(waiters, index);
}

bool waiter_has_lost_its_owner(const struct waiters *waiters, size_t index)
{
	return has_lost_its_owner(waiters->threads[index]->thread->wait);
}

bool waiter_is_abandoned(const struct waiters *waiters, size_t index)
{
	const struct wait *wait = waiters->threads[index]->thread->wait;
	return has_lost_its_owner(wait) && !wait->timed && !wait->anyone_may_release;
}

bool waiter_may_await_starved(const struct waiters *waiters, size_t index)
{
	const struct wait *wait = waiters->threads[index]->thread->wait;
	return waiters->starved && wait_has(wait, TRAIT_NEEDS_A_THREAD) && !has_lost_its_owner(wait);
}

uint64_t waiter_time_in_wait(const struct waiters *waiters, size_t index)
{
	const struct observed *thread = waiters->threads[index];
	const struct activity *activity = &thread->activity;
	bool began_anew =
		thread->crash ? activity->crash_changed : activity->wait_changed && !activity->first.exiting;
	if (began_anew)
		return 0;
	uint64_t span = activity_span_us(activity);
	if (!thread->age)
		return span;
	if (polling_is_timed(thread))
		return span + polling_age_us(waiters->analysis, thread);
	/* A poller wakes now and then, so its time in one place counts, not its time asleep. */
	if (waiter_is_old(waiters, index))
		return span + thread->age->still_us;
	return span + thread->age->asleep_us;
}

static void gather_one(const struct waiters *waiters, size_t index, struct tid_set *seen,
                       struct index_vector *found)
{
	if (index != CHAIN_END && tid_set_add(seen, waiters->threads[index]->thread->tid))
		VECTOR_ADD(found, index);
}

void waiters_gather(const struct waiters *waiters, size_t index, struct tid_set *seen,
                    struct index_vector *found)
{
	_cleanup_(map_done) struct map lists_read = {0}; /* the waiters of one pool share a list */
	size_t next = found->count;
	gather_one(waiters, index, seen, found);
	while (next < found->count) {
		size_t at = found->items[next++];
		gather_one(waiters, waiters->links[at].next, seen, found);

		const struct wait *wait = waiters->waits.items[at].wait;
		if (!wait || !wait->any_owner_will_do || map_get(&lists_read, (uintptr_t)wait->owners.items))
			continue;
		map_put(&lists_read, (uintptr_t)wait->owners.items, found);
		FOREACH (tid, wait->owners)
			gather_one(waiters, waiters_index_of(waiters, *tid), seen, found);
	}
}
