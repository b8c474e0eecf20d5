#include "analysis/waiters.h"

#include "base/text.h"

static int compare_tid(const void *key, const void *element)
{
	return COMPARE(*(const pid_t *)key, (*(struct observed *const *)element)->thread->tid);
}

static size_t owner_index(const struct waiters *waiters, const struct observed *waiter)
{
	const struct wait *wait = waiter->thread->wait;
	struct observed *const *owner = wait && wait->owner
	                                        ? bsearch(&wait->owner, waiters->threads, waiters->count,
	                                                  sizeof(*waiters->threads), compare_tid)
	                                        : NULL;
	return owner ? (size_t)(owner - waiters->threads) : GRAPH_NONE;
}

static bool is_lock(enum wait_kind kind)
{
	return kind == WAIT_MUTEX || kind == WAIT_RWLOCK || kind == WAIT_ONCE || kind == WAIT_SPIN ||
	       kind == WAIT_MONITOR || kind == WAIT_JAVA_LOCK || kind == WAIT_CLASS_INIT ||
	       kind == WAIT_FILE_LOCK;
}

static uint64_t lock_key(const struct sample *sample)
{
	return sample->lock_identity ?: sample->wait.address;
}

static bool is_native_signal(enum wait_kind kind)
{
	return kind == WAIT_CONDVAR || kind == WAIT_SEMAPHORE || kind == WAIT_BARRIER || kind == WAIT_FUTEX;
}

/* Those at the back of a long queue sleep on, and an unfair lock can go back to one owner again and again.
 * Only those at the front show that the queue is served. */
static void note_busy_lock(struct waiters *waiters, const struct activity *activity)
{
	const struct sample *first = &activity->first;
	if (!first->waits || !(is_lock(first->wait.kind) || is_native_signal(first->wait.kind)) ||
	    first->wait.timed || !lock_key(first))
		return;
	bool only_checks = first->wait.kind == WAIT_MONITOR && !activity->wait_changed;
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
		if ((*thread)->thread->role != ROLE_JAVA ||
		    (*thread)->activity.first.time_us >= analysis->window_start_us ||
		    activity_cpu_percent(&(*thread)->activity) > 1)
			continue;
		least = MIN(least, activity_runs(&(*thread)->activity));
		witnesses++;
	}
	return witnesses >= witnesses_min ? least : 0;
}

void waiters_init(struct waiters *waiters, const struct analysis *analysis)
{
	*waiters = (struct waiters){analysis, analysis->threads.items, analysis->threads.count};
	waiters->nodes = xcalloc(waiters->count, sizeof(*waiters->nodes));
	uint64_t signal_runs = count_signal_runs(analysis);
	for (size_t i = 0; i < waiters->count; i++) {
		struct observed *thread = waiters->threads[i];
		thread->activity.signal_runs = signal_runs;
		/* Whatever a crash handler waits for, the crash is the cause. */
		waiters->nodes[i].next =
			thread->activity.last.crash_mark ? GRAPH_NONE : owner_index(waiters, thread);
		note_busy_lock(waiters, &thread->activity);
	}
	graph_resolve(waiters->nodes, waiters->count);
}

void waiters_done(struct waiters *waiters)
{
	free(waiters->nodes);
	map_done(&waiters->busy_locks);
}

static bool wait_matters(const struct observed *waiter, const struct wait *wait)
{
	switch (wait->kind) {
	case WAIT_SAFEPOINT:
	case WAIT_JNI_CRITICAL:
		return true;
	case WAIT_CONDVAR:
	case WAIT_SEMAPHORE:
	case WAIT_BARRIER:
	case WAIT_FUTEX:
	case WAIT_JOIN:
		return !wait->timed && waiter->in_foreign_call;
	case WAIT_KERNEL:
		return waiter->uninterruptible;
	default:
		return is_lock(wait->kind) && waiter->thread->role != ROLE_VM;
	}
}

static const struct observed *owner_of(const struct waiters *waiters, size_t index)
{
	size_t next = waiters->nodes[index].next;
	return next == GRAPH_NONE ? NULL : waiters->threads[next];
}

/* The JDK lets one thread at a time listen on a socket. The others queue for its lock, and are as idle. */
static bool queues_to_listen(const struct observed *waiter, const struct observed *owner)
{
	if (!owner || !owner->thread->wait || owner->thread->wait->kind != WAIT_IO)
		return false;
	FOREACH (frame, waiter->thread->frames) {
		const char *method = (*frame)->kind == FRAME_JAVA ? (*frame)->function : NULL;
		if (method && !starts_with_any(method, STRINGS("java.util.concurrent.locks.",
		                                               "jdk.internal.misc.", "sun.misc.")))
			return starts_with_any(method, STRINGS("java.net.", "sun.nio.ch.")) &&
			       contains_any(strrchr(method, '.'),
			                    STRINGS("accept", "Accept", "receive", "Receive"));
	}
	return false;
}

bool waiter_is_suspect(const struct waiters *waiters, size_t index)
{
	const struct observed *waiter = waiters->threads[index];
	const struct wait *wait = waiter->thread->wait;
	const struct rule_list *rules = waiters->analysis->rules;
	bool matters =
		wait && wait_matters(waiter, wait) && !queues_to_listen(waiter, owner_of(waiters, index));
	return (waiter->activity.last.exiting || matters || (wait && rules_watch(rules, waiter->thread))) &&
	       !rules_ignore(rules, waiter->thread);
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
	if (!wait || activity->wait_changed || !was_seen_from_start(waiters, waiter))
		return false;
	/* Among signals, a wait that has ended and begun again does not show in how often the thread ran. */
	if (activity->signal_runs && activity_runs(activity) &&
	    (wait->timed || (is_native_signal(wait->kind) && activity->turn_changed)))
		return false;
	/* Either of these proves that nothing was released between two samples. */
	if (activity->last.lock_epoch ||
	    (owner && was_seen_from_start(waiters, owner) && !activity_ran(&owner->activity)))
		return true;

	if (map_get(&waiters->busy_locks, lock_key(&activity->last)))
		return false;
	if (wait->kind == WAIT_MONITOR)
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
	/* One that takes its turns between a watcher's samples is always seen in the same place too. */
	return age && age->still_us >= threshold &&
	       (last->wait.kind == WAIT_MONITOR || last->lock_epoch || last->exiting || last->crash_mark ||
	        waiter->activity.signal_runs || (owner && owner->age && owner->age->still_us >= threshold));
}

bool waiter_is_stalled(const struct waiters *waiters, size_t index)
{
	const struct observed *waiter = waiters->threads[index];
	bool exit_drags_on = waiter->activity.first.exiting && waiter->activity.last.exiting &&
	                     was_seen_from_start(waiters, waiter);
	return (exit_drags_on || waiter_has_lasted(waiters, index)) && waiter_is_old(waiters, index) &&
	       waiter_is_suspect(waiters, index);
}

bool waiter_is_abandoned(const struct waiters *waiters, size_t index)
{
	const struct wait *wait = waiters->threads[index]->thread->wait;
	if (!wait || !is_lock(wait->kind) ||
	    (wait->owner_state != OWNER_ENDED && wait->owner_state != OWNER_INVALID))
		return false;
	return !wait->inferred || waiter_has_lasted(waiters, index);
}

enum cycle_state waiters_cycle_state(const struct waiters *waiters, size_t member)
{
	unsigned confirmation = waiters->threads[member]->confirmation;
	bool lasted = true;
	size_t at = member;
	do {
		if (waiters->threads[at]->thread->wait->timed)
			return CYCLE_TIMED;
		if (waiters->threads[at]->confirmation != confirmation)
			confirmation = 0;
		lasted &= waiter_has_lasted(waiters, at);
		at = waiters->nodes[at].next;
	} while (at != member);
	return confirmation || lasted ? CYCLE_CONFIRMED : CYCLE_UNCONFIRMED;
}
