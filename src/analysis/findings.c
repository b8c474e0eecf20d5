/* One finding for each cause, with the threads that queue behind it. */
#include "analysis/cause.h"
#include "analysis/crash.h"
#include "analysis/fingerprint.h"
#include "analysis/waiters.h"
#include "base/hash.h"
#include "model/names.h"

/* The collector's threads together, in percent of a CPU, when a long pause is real work. */
#define COLLECTING_SHARE 20

struct conclusion {
	struct waiters waiters;
	VECTOR(struct cause *) causes;
	struct cause **cause_of;   /* for each thread that is one */
	struct graph_node *chains; /* scratch */
	struct map merged;         /* from what causes share to the cause */
	struct arena arena;
};

static void conclusion_done(struct conclusion *conclusion)
{
	FOREACH (cause, conclusion->causes) {
		free((*cause)->threads.items);
		free((*cause)->blocked.items);
	}
	free(conclusion->causes.items);
	map_done(&conclusion->merged);
	arena_done(&conclusion->arena);
	waiters_done(&conclusion->waiters);
}

/* Causes with the same key, unless it is 0, are one. */
static struct cause *cause_for(struct conclusion *conclusion, enum finding_kind kind, uint64_t key)
{
	struct cause *cause = key ? map_get(&conclusion->merged, hash_number(key, kind)) : NULL;
	if (cause)
		return cause;
	cause = *VECTOR_ADD(&conclusion->causes, ARENA_NEW(&conclusion->arena, struct cause));
	cause->kind = kind;
	if (key)
		map_put(&conclusion->merged, hash_number(key, kind), cause);
	return cause;
}

static void blame(struct conclusion *conclusion, struct cause *cause, size_t index)
{
	VECTOR_ADD(&cause->threads, conclusion->waiters.threads[index]);
	conclusion->cause_of[index] = cause;
}

static uint64_t time_in_wait(const struct waiters *waiters, size_t index)
{
	const struct observed *thread = waiters->threads[index];
	const struct activity *activity = &thread->activity;
	if (thread->crash ? activity->crash_changed : activity->wait_changed && !activity->first.exiting)
		return 0;
	return activity_span_us(activity) + (!thread->age                    ? 0
	                                     : waiter_is_old(waiters, index) ? thread->age->still_us
	                                                                     : thread->age->asleep_us);
}

static uint64_t object_key(const struct wait *wait)
{
	if (!wait || (!wait->address && wait->kind != WAIT_FILE_LOCK && wait->kind != WAIT_SAFEPOINT &&
	              wait->kind != WAIT_JNI_CRITICAL))
		return 0;
	return hash_string(hash_number(hash_number(HASH_START, wait->kind), wait->address), wait->object);
}

static void find_crashes_and_abandoned(struct conclusion *conclusion)
{
	const struct waiters *waiters = &conclusion->waiters;
	for (size_t i = 0; i < waiters->count; i++) {
		const struct observed *thread = waiters->threads[i];
		struct cause *cause;
		if (thread->crash && thread->confirmation) {
			/* Threads that hit one bug together queue in the handler. */
			const struct frame *frame = thread->crash->frame;
			cause = cause_for(conclusion, FINDING_CRASH,
			                  frame ? hash_string((uint64_t)frame->line ?: frame->offset,
			                                      FRAME_LABEL(frame))
			                        : 0);
		} else if (thread->confirmation && waiter_is_abandoned(waiters, i)) {
			cause = cause_for(conclusion, FINDING_ABANDONED, object_key(thread->thread->wait));
			/* Who comes for the lock is chance, so its name says more than their stacks. */
			const struct wait *wait = thread->thread->wait;
			cause->fingerprint = cause->fingerprint
			                             ?: wait->module && wait->object
			                                ? hash_string(HASH_START, wait->object)
			                                : fingerprint_wait(thread->thread);
		} else {
			continue;
		}
		cause->duration_us = MAX(cause->duration_us, time_in_wait(waiters, i));
		blame(conclusion, cause, i);
	}
}

static void blame_cycle(struct conclusion *conclusion, enum finding_kind kind, size_t start)
{
	const struct waiters *waiters = &conclusion->waiters;
	struct cause *cause = cause_for(conclusion, kind, 0);
	cause->is_cycle = true;
	cause->duration_us = UINT64_MAX;
	/* Neither the order of the places nor how many threads are at each makes it another bug. */
	_cleanup_(map_done) struct map places = {0};
	for (size_t at = start; !conclusion->cause_of[at]; at = waiters->nodes[at].next) {
		uint64_t place = fingerprint_wait(waiters->threads[at]->thread);
		cause->fingerprint += map_get(&places, place) ? 0 : place;
		map_put(&places, place, cause);
		cause->duration_us = MIN(cause->duration_us, time_in_wait(waiters, at));
		blame(conclusion, cause, at);
	}
}

static void find_deadlocks(struct conclusion *conclusion)
{
	const struct waiters *waiters = &conclusion->waiters;
	for (size_t i = 0; i < waiters->count; i++)
		if (waiters->nodes[i].on_cycle && waiters->nodes[i].end == i &&
		    waiters_cycle_state(waiters, i) == CYCLE_CONFIRMED)
			blame_cycle(conclusion, FINDING_DEADLOCK, i);
}

/* Follows waits as far as a thread that is a cause, and if asked only those that have lasted. */
static void follow_chains(struct conclusion *conclusion, bool lasting)
{
	const struct waiters *waiters = &conclusion->waiters;
	for (size_t i = 0; i < waiters->count; i++)
		conclusion->chains[i].next =
			conclusion->cause_of[i] || (lasting && !waiter_has_lasted(waiters, i))
				? GRAPH_NONE
				: waiters->nodes[i].next;
	graph_resolve(conclusion->chains, waiters->count);
}

static enum progress progress_of(const struct waiters *waiters, const struct observed *end)
{
	unsigned share = 0;
	for (size_t i = 0; end->thread->role == ROLE_VM && i < waiters->count; i++)
		if (waiters->threads[i]->thread->role == ROLE_VM && waiters->threads[i] != end)
			share += activity_cpu_percent(&waiters->threads[i]->activity);
	return share >= COLLECTING_SHARE
	               ? PROGRESS_WORKING
	               : activity_progress(&end->activity, end->age, waiters->analysis->threshold_us / 2);
}

/* Waiters with no owner in sight are one cause if they wait for one thing, or in one place. */
static struct cause *cause_for_end(struct conclusion *conclusion, size_t end)
{
	const struct thread *thread = conclusion->waiters.threads[end]->thread;
	if (!waiter_is_stalled(&conclusion->waiters, end))
		return cause_for(conclusion, FINDING_STALL, 0);
	uint64_t object = object_key(thread->wait);
	struct cause *cause = object ? map_get(&conclusion->merged, object) : NULL;
	cause = cause ?: cause_for(conclusion, FINDING_STALL, fingerprint_wait(thread));
	if (object)
		map_put(&conclusion->merged, object, cause);
	return cause;
}

static void add_stall(struct conclusion *conclusion, size_t index, size_t end)
{
	const struct waiters *waiters = &conclusion->waiters;
	const struct observed *waiter = waiters->threads[index], *last = waiters->threads[end];
	if (!conclusion->cause_of[end] && conclusion->chains[end].on_cycle)
		blame_cycle(conclusion, FINDING_STALL, end);
	else if (!conclusion->cause_of[end])
		blame(conclusion, cause_for_end(conclusion, end), end);

	struct cause *cause = conclusion->cause_of[end];
	if (!cause->waiter) {
		cause->progress = cause->is_cycle ? PROGRESS_NONE : progress_of(waiters, last);
		/* A thread that runs is somewhere else at each look, and those behind it are not. */
		const struct observed *still = cause->progress == PROGRESS_NONE ? last : waiter;
		cause->fingerprint = cause->fingerprint ?: fingerprint_wait(still->thread);
	}
	if (!cause->waiter || waiter->activity.last.exiting)
		cause->waiter = waiter;
	if (!cause->is_cycle)
		cause->duration_us = MAX(cause->duration_us, time_in_wait(waiters, index));
}

static void find_stalls(struct conclusion *conclusion)
{
	const struct waiters *waiters = &conclusion->waiters;
	bool *explained = arena_alloc(&conclusion->arena, waiters->count, sizeof(*explained));
	follow_chains(conclusion, false);
	for (size_t i = 0; i < waiters->count; i++)
		explained[i] = conclusion->cause_of[conclusion->chains[i].end];

	follow_chains(conclusion, true);
	for (size_t i = 0; i < waiters->count; i++) {
		size_t end = conclusion->chains[i].end;
		const struct observed *last = waiters->threads[end];
		if (!explained[i] && waiter_is_stalled(waiters, i) && !last->held &&
		    !rules_ignore(waiters->analysis->rules, last->thread))
			add_stall(conclusion, i, end);
	}
}

static void find_blocked(struct conclusion *conclusion)
{
	const struct waiters *waiters = &conclusion->waiters;
	follow_chains(conclusion, false);
	for (size_t i = 0; i < waiters->count; i++) {
		struct observed *thread = waiters->threads[i];
		struct cause *cause = conclusion->cause_of[conclusion->chains[i].end];
		if (!cause)
			continue;
		bool is_launcher = thread->thread->role == ROLE_VM && thread->thread->wait &&
		                   thread->thread->wait->kind == WAIT_JOIN;
		if (conclusion->cause_of[i] || !is_launcher)
			cause->is_old |= waiter_is_old(waiters, i);
		if (!conclusion->cause_of[i] && !is_launcher)
			VECTOR_ADD(&cause->blocked, thread);
	}
}

static struct tid_list list_tids(struct arena *arena, const struct observed_vector *threads)
{
	struct tid_list list = {arena_alloc(arena, threads->count, sizeof(pid_t)), 0};
	FOREACH (thread, *threads) {
		list.items[list.count++] = (*thread)->thread->tid;
		(*thread)->marked = false;
	}
	return list;
}

static void add_finding(struct report *report, const struct cause *cause)
{
	struct arena *arena = &report->arena;
	struct finding *finding =
		VECTOR_ADD(&report->findings, (struct finding){
						      .kind = cause->kind,
						      .threads = list_tids(arena, &cause->threads),
						      .blocked = list_tids(arena, &cause->blocked),
						      .duration_us = cause->duration_us,
						      .progress = cause->progress,
					      });
	if (cause->kind == FINDING_CRASH) {
		finding->crash = cause->threads.items[0]->crash;
		crash_describe(report, finding);
		return;
	}
	finding->summary = cause_summary(arena, cause);
	finding->fingerprint = fingerprint_text(
		arena, hash_string(cause->fingerprint, name_of(&finding_kind_names, cause->kind)));
	if (cause->kind == FINDING_STALL)
		finding->ignore_rule = cause_ignore_rule(arena, cause);
}

static int gravest_first(const void *left, const void *right)
{
	const struct cause *a = *(struct cause *const *)left, *b = *(struct cause *const *)right;
	return COMPARE(b->kind, a->kind)
	               ?: COMPARE(a->progress == PROGRESS_WORKING, b->progress == PROGRESS_WORKING)
	               ?: COMPARE(b->blocked.count, a->blocked.count)
	               ?: COMPARE(a->threads.items[0]->thread->tid, b->threads.items[0]->thread->tid);
}

void analysis_conclude(struct analysis *analysis)
{
	analysis_mark_suspects(analysis);
	_cleanup_(conclusion_done) struct conclusion conclusion = {0};
	waiters_init(&conclusion.waiters, analysis);
	conclusion.cause_of = arena_alloc(&conclusion.arena, analysis->threads.count, sizeof(struct cause *));
	conclusion.chains =
		arena_alloc(&conclusion.arena, analysis->threads.count, sizeof(struct graph_node));

	find_crashes_and_abandoned(&conclusion);
	find_deadlocks(&conclusion);
	find_stalls(&conclusion);
	find_blocked(&conclusion);

	VECTOR_SORT(&conclusion.causes, gravest_first);
	FOREACH (cause, conclusion.causes)
		if ((*cause)->is_old)
			add_finding(analysis->report, *cause);
}
