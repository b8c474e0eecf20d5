#include "inspect/follow.h"

#include "base/hash.h"
#include "base/log.h"
#include "hotspot/steady-read.h"
#include "inspect/sweep.h"
#include "locks/waits.h"
#include "stack/place.h"
#include "stack/unmounted.h"

/* More than this are listed only once in an inspection. */
#define RELISTED_MAX 20000
#define BATCH_SIZE 128
/* A thread that may have run may have done so any number of times. */
#define UNKNOWN_RUNS 1000
/* Nothing tells one wait for a monitor from the next. A cycle that is not there could pass only if its locks
 * changed hands, and back again, in step with each of these reads. */
#define RECHECKS 16

static void follow(struct inspection *inspection, pid_t tid)
{
	struct snapshot *snapshot = &inspection->snapshot;
	if (!tid_set_add(&inspection->followed_tids, tid))
		return;
	struct inspected *thread = ARENA_NEW(&snapshot->arena, struct inspected);
	unmounted_thread_init(&thread->thread, ARENA_NEW(&snapshot->arena, struct unmounted_thread),
	                      virtual_threads_find(&snapshot->virtual, tid));
	thread->observed.thread = &thread->thread.model;
	thread->gone = true;
	VECTOR_ADD(&inspection->followed, thread);
}

void follow_virtual_threads(struct inspection *inspection)
{
	struct snapshot *snapshot = &inspection->snapshot;
	if (!snapshot->virtual.in_use || snapshot->virtual.all.count > RELISTED_MAX)
		return;
	snapshot_list_virtual_threads(snapshot);
	_cleanup_(vector_done) struct pid_vector chosen = {0};
	sweep_choose(snapshot, &chosen);
	FOREACH (tid, chosen)
		follow(inspection, *tid);
}

/* It is found from the JVM's roots each time, since the copy that a collector leaves behind never changes. */
static bool read_state(struct snapshot *snapshot, struct snapshot_thread *thread)
{
	struct virtual_thread *listed = &thread->virtual->listed;
	listed->object = virtual_thread_locate(snapshot->vm, listed);
	listed->collections = heap_collections(snapshot->vm);
	return listed->object && unmounted_take_state(snapshot, thread);
}

static void read_poll_request(struct snapshot *snapshot, struct snapshot_thread *thread)
{
	thread->virtual->request = unmounted_awaits_poller(thread)
	                                   ? pollers_find(&snapshot->pollers, snapshot->vm, thread->unmounted)
	                                   : (struct poll_request){0};
}

/* The trace's status is 0 if the thread is mounted or has ended. */
static struct trace take_one(struct snapshot *snapshot, struct snapshot_thread *thread)
{
	if (!read_state(snapshot, thread))
		return (struct trace){0};
	unmounted_take_stack(snapshot, thread);
	read_poll_request(snapshot, thread);
	return trace_read(snapshot, thread);
}

static void take_batch(struct inspection *inspection, size_t first, struct trace *traces)
{
	struct snapshot *snapshot = &inspection->snapshot;
	size_t end = MIN(first + BATCH_SIZE, inspection->followed.count);
	struct steady_read read = {snapshot->vm, &snapshot->virtual.patience_us};
	while (steady_read_again(&read))
		for (size_t i = first; i < end; i++)
			traces[i] = take_one(snapshot, &inspection->followed.items[i]->thread);
	for (size_t i = first; i < end && !read.is_steady; i++)
		traces[i] = (struct trace){traces[i].status};
}

static void note_taken(struct inspection *inspection, struct inspected *thread, const struct trace *trace)
{
	if (!trace_rules_out_running(&thread->trace, trace)) {
		thread->thread.schedstat.runs += UNKNOWN_RUNS;
		thread->thread.schedstat.cpu_ns++;
	}
	/* Ready behind carriers that work, it is short of a CPU. Behind carriers that sleep, it is held up.
	 */
	bool is_queued = trace->status & JAVA_RUNNABLE && !trace_shows_idle_carriers(&thread->trace, trace);
	thread->thread.state = is_queued ? 'R' : 'S';
	thread->trace = *trace;
	bool was_gone = TAKE(thread->gone, !trace->status);
	thread->fresh = !thread->gone;
	thread->taken_at = monotonic_us();
	thread->observed.held |= thread->thread.virtual->state.suspended;
	if (was_gone && !thread->gone)
		snapshot_add(&inspection->snapshot, &thread->thread, thread->thread.model.tid, 0);
	else if (was_gone)
		stack_forget(&thread->thread);
}

void follow_take(struct inspection *inspection)
{
	size_t count = inspection->followed.count;
	if (!count)
		return;
	_cleanup_(freep) struct trace *traces = xcalloc(count, sizeof(*traces));
	struct witnesses before = witnesses_read(&inspection->snapshot);
	for (size_t first = 0; first < count; first += BATCH_SIZE)
		take_batch(inspection, first, traces);
	struct witnesses after = witnesses_read(&inspection->snapshot);

	for (size_t i = 0; i < count; i++) {
		traces[i].witnesses = witnesses_through(&before, &after);
		note_taken(inspection, inspection->followed.items[i], &traces[i]);
	}
}

/* For how long inspections have found it at this place, behind this owner. It may have left in between. */
static uint64_t note_place(struct inspection *inspection, const struct snapshot_thread *thread)
{
	uint64_t key = hash_string(hash_number(HASH_START, thread->model.tid), "unmounted place");
	uint64_t mark = hash_number(HASH_START, thread->wait.owner);
	FOREACH (frame, thread->model.frames)
		mark = hash_string(mark, (*frame)->function);
	return standstill_note(inspection->analysis.standstills, key, mark, 0);
}

static void set_age(struct inspected *thread, uint64_t asleep_us, uint64_t still_us)
{
	still_us = MAX(still_us, asleep_us);
	thread->own_age =
		(struct thread_age){thread->thread.model.tid, still_us, asleep_us, asleep_us, .sleeps = true};
	thread->observed.age = still_us ? &thread->own_age : NULL;
}

static bool waits_for_lock(const struct snapshot_thread *thread)
{
	return thread->waits && wait_has(&thread->wait, TRAIT_LOCK);
}

void follow_note_ages(struct inspection *inspection)
{
	struct analysis *analysis = &inspection->analysis;
	if (!analysis->standstills || !inspection->followed.count)
		return;
	_cleanup_(tid_set_done) struct tid_set owners = {0};
	_cleanup_(map_done) struct map by_tid = {0};
	FOREACH_WITH_UNMOUNTED (each, inspection) {
		map_put(&by_tid, each->thread.model.tid, each);
		if (waits_for_lock(&each->thread))
			tid_set_add(&owners, each->thread.wait.owner);
	}

	FOREACH (slot, inspection->followed) {
		struct inspected *each = *slot;
		const struct snapshot_thread *thread = &each->thread;
		bool matters = waits_for_lock(thread) || inspected_is_in(each, &owners) ||
		               rules_watch(analysis->rules, &thread->model);
		set_age(each,
		        matters && !each->gone
		                ? trace_note(&each->trace, thread->model.tid, analysis->standstills)
		                : 0,
		        0);
	}
	FOREACH (slot, inspection->followed) {
		struct inspected *each = *slot;
		const struct inspected *owner = map_get(&by_tid, each->thread.wait.owner);
		if (!each->gone && each->observed.confirmation) {
			/* A second read has shown that it cannot leave this place. */
			set_age(each, note_place(inspection, &each->thread), 0);
		} else if (!each->gone && waits_for_lock(&each->thread) && owner) {
			/* While the owner slept, the lock cannot have changed hands. */
			uint64_t placed_us = note_place(inspection, &each->thread);
			set_age(each, each->own_age.asleep_us,
			        owner->observed.age ? MIN(placed_us, owner->observed.age->asleep_us) : 0);
		}
	}
}

/* Reads into a copy, so that the thread stays as it was sampled. */
static bool is_as_sampled(struct wait_context *context, const struct inspected *inspected)
{
	struct snapshot_thread thread = inspected->thread;
	struct unmounted_thread room;
	if (thread.unmounted) {
		room = *thread.virtual;
		thread.virtual = &room;
		if (!read_state(context->snapshot, &thread) || thread.java.status & JAVA_RUNNABLE)
			return false;
		read_poll_request(context->snapshot, &thread);
		if (!inspected->trace.mark || trace_mark(context->snapshot, &thread) != inspected->trace.mark)
			return false;
	}

	const struct wait *sampled = &inspected->thread.wait;
	if (!thread.waits || (sampled->kind != WAIT_MONITOR && sampled->kind != WAIT_JAVA_LOCK))
		return true;
	wait_decode_java(context, &thread);
	return thread.waits && thread.wait.kind == sampled->kind &&
	       thread.wait.owner_state == sampled->owner_state &&
	       (thread.wait.owner == sampled->owner || tid_list_has(&thread.wait.owners, sampled->owner));
}

static void recheck_once(struct inspection *inspection, const struct tid_set *focus, struct tid_set *moved)
{
	_cleanup_(wait_context_done) struct wait_context context;
	wait_context_init(&context, &inspection->snapshot, monotonic_us());
	FOREACH_WITH_UNMOUNTED (thread, inspection) {
		if (!inspected_is_in(thread, focus) || inspected_is_in(thread, moved) ||
		    is_as_sampled(&context, thread))
			continue;
		log_debug("thread %d: no proof, since its wait or its owner has changed",
		          thread->thread.model.tid);
		tid_set_add(moved, thread->thread.model.tid);
	}
}

void follow_recheck(struct inspection *inspection, const struct tid_set *focus, struct tid_set *moved)
{
	struct snapshot *snapshot = &inspection->snapshot;
	bool any_unmounted = false;
	FOREACH (thread, inspection->followed)
		any_unmounted |= inspected_is_in(*thread, focus);
	if (!any_unmounted)
		return;

	struct steady_read read = {snapshot->vm, &snapshot->virtual.patience_us};
	while (steady_read_again(&read)) {
		tid_set_done(moved);
		for (int i = 0; i < RECHECKS; i++)
			recheck_once(inspection, focus, moved);
	}
	FOREACH (thread, inspection->followed)
		if (!read.is_steady)
			tid_set_add(moved, (*thread)->thread.model.tid);
}
