#include "inspect/crowd.h"

#include "base/hash.h"
#include "inspect/batches.h"
#include "locks/waits.h"
#include "stack/unmounted.h"

struct crowd {
	struct thread *threads; /* one for each listed thread; its tid is 0 if it is not of the crowd */
	struct tid_set followed;
	struct map pool_waits; /* by place_key() */
};

static uint64_t place_key(const struct snapshot_thread *thread)
{
	uint64_t hash = hash_number(HASH_START, thread->wait.address);
	for (size_t i = 0; i < thread->model.frames.count; i++)
		hash = hash_string(hash, thread->model.frames.items[i]->function);
	return hash;
}

/* Pools were read only for the followed threads. One that parks at the same place on the same object waits
 * for the same pool. */
static const struct wait *wait_of(const struct crowd *crowd, const struct snapshot_thread *thread)
{
	const struct wait *wait = &thread->wait;
	bool may_await_pool = crowd->pool_waits.entries && wait->address && !wait->owner;
	return (may_await_pool ? map_get(&crowd->pool_waits, place_key(thread)) : NULL) ?: wait;
}

static void read_member(struct wait_context *context, size_t index, struct snapshot_thread *thread,
                        void *data)
{
	struct crowd *crowd = data;
	crowd->threads[index].tid = 0;
	if (!thread || tid_set_has(&crowd->followed, thread->model.tid))
		return;
	unmounted_take_stack(context->snapshot, thread);
	wait_decode(context, thread);
	crowd->threads[index] = thread->model;
	if (!thread->waits)
		return;
	struct wait *wait =
		arena_copy(&context->snapshot->report->arena, wait_of(crowd, thread), 1, sizeof(*wait));
	wait->owners = (struct tid_list){0};
	crowd->threads[index].wait = wait;
}

static int compare_observed(const void *a, const void *b)
{
	return COMPARE((*(struct observed *const *)a)->thread->tid,
	               (*(struct observed *const *)b)->thread->tid);
}

static void add_to_analysis(struct snapshot *snapshot, struct analysis *analysis, const struct thread *thread)
{
	struct observed *observed = ARENA_NEW(&snapshot->arena, struct observed);
	observed->thread = arena_copy(&snapshot->arena, thread, 1, sizeof(*thread));
	activity_add(&observed->activity,
	             &(struct sample){.time_us = monotonic_us(), .waits = true, .wait = *thread->wait});
	VECTOR_ADD(&analysis->threads, observed);
}

void crowd_add(struct snapshot *snapshot, struct analysis *analysis)
{
	size_t count = snapshot->virtual.all.count;
	struct crowd crowd = {xcalloc(count, sizeof(*crowd.threads))};
	FOREACH (each, snapshot->threads) {
		struct snapshot_thread *thread = *each;
		if (thread->unmounted)
			tid_set_add(&crowd.followed, thread->model.tid);
		if (thread->unmounted && thread->waits && thread->wait.pool)
			map_put(&crowd.pool_waits, place_key(thread), &thread->wait);
	}
	if (crowd.followed.count < count)
		batches_visit(snapshot, read_member, &crowd);

	for (const struct thread *thread = crowd.threads; thread < crowd.threads + count; thread++) {
		if (!thread->tid)
			continue;
		VECTOR_ADD(&snapshot->report->threads, *thread);
		if (thread->wait && (thread->wait->owner || wait_owner_is_lost(thread->wait)))
			add_to_analysis(snapshot, analysis, thread);
	}
	VECTOR_SORT(&analysis->threads, compare_observed);
	free(crowd.threads);
	tid_set_done(&crowd.followed);
	map_done(&crowd.pool_waits);
}

void crowd_name_absent_owners(struct report *report)
{
	_cleanup_(tid_set_done) struct tid_set absent = {0};
	FOREACH (thread, report->threads)
		if (thread->wait && thread->wait->owner < 0)
			tid_set_add(&absent, thread->wait->owner);
	FOREACH (thread, report->threads)
		tid_set_remove(&absent, thread->tid);
	FOREACH (thread, report->threads) {
		if (!thread->wait || !tid_set_has(&absent, thread->wait->owner))
			continue;
		struct wait *wait = arena_copy(&report->arena, thread->wait, 1, sizeof(*wait));
		wait->owner_state = OWNER_UNMOUNTED;
		wait->owner_name = arena_printf(&report->arena, "#%d", -TAKE(wait->owner, 0));
		wait->owners = (struct tid_list){0};
		thread->wait = wait;
	}
}
