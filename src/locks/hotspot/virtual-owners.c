#include "locks/hotspot/virtual-owners.h"

#include "base/hash.h"
#include "locks/hotspot/queue.h"

#define RECALL_HINT(snapshot, topic, key, pointer) \
	MAP_RECALL(&(snapshot)->virtual_hints, hash_string(hash_number(HASH_START, key), topic), pointer)

const struct tid_list *virtual_threads_that(struct snapshot *snapshot, const char *topic,
                                            virtual_thread_test *test)
{
	struct tid_list *kept;
	if (RECALL_HINT(snapshot, topic, 0, kept))
		return kept;
	_cleanup_(vector_done) struct pid_vector tids = {0};
	FOREACH (thread, snapshot->virtual.all)
		if (test(snapshot->vm, virtual_thread_recall(snapshot->vm, thread)))
			VECTOR_ADD(&tids, thread->tid);
	ARENA_KEEP(&snapshot->virtual_hints.arena, *kept, tids);
	return kept;
}

uint64_t virtual_thread_object(const struct snapshot *snapshot, pid_t tid)
{
	const struct virtual_thread *thread = virtual_threads_find(&snapshot->virtual, tid);
	return thread ? virtual_thread_locate(snapshot->vm, thread) : 0;
}

/* The first thread to join a virtual thread gives it a latch, which counts down at its end. */
static uint64_t join_blocker(struct vm *vm, uint64_t thread_object)
{
	uint64_t latch = object_reference(vm, thread_object, VIRTUAL_THREAD_CLASS, "termination");
	return object_reference(vm, latch, LATCH_CLASS, "sync");
}

static void note_joiners(struct snapshot *snapshot)
{
	struct vm *vm = snapshot->vm;
	_cleanup_(vector_done) struct address_vector joiners = {0};
	FOREACH (thread, snapshot->virtual.all) {
		queue_list_threads(vm, join_blocker(vm, virtual_thread_recall(vm, thread)), &joiners);
		FOREACH (joiner, joiners) {
			pid_t *joined;
			RECALL_HINT(snapshot, "joined", thread_object_tid(vm, *joiner), joined);
			*joined = thread->tid;
		}
	}
}

uint64_t virtual_thread_joined(struct wait_context *context, uint64_t joiner, uint64_t blocker)
{
	struct snapshot *snapshot = context->snapshot;
	struct vm *vm = snapshot->vm;
	if (!snapshot->virtual.all.count || !object_is(vm, blocker, LATCH_CLASS "$Sync"))
		return 0;
	bool *noted;
	if (!RECALL_HINT(snapshot, "joiners noted", 0, noted))
		note_joiners(snapshot);
	pid_t *tid;
	RECALL_HINT(snapshot, "joined", thread_object_tid(vm, joiner), tid);
	uint64_t joined = virtual_thread_object(snapshot, *tid);
	return joined && join_blocker(vm, joined) == blocker ? joined : 0;
}

static bool has_locked_contended_object(struct vm *vm, uint64_t thread_object)
{
	_cleanup_(vector_done) struct address_vector locked = {0};
	unmounted_locked_objects(vm, thread_object, &locked);
	FOREACH (object, locked)
		if (object_has_monitor(vm, *object))
			return true;
	return false;
}

static void index_locked_objects(struct wait_context *context, struct map *by_object)
{
	struct snapshot *snapshot = context->snapshot;
	_cleanup_(vector_done) struct address_vector locked = {0};
	const struct tid_list *holders =
		virtual_threads_that(snapshot, "monitor holders", has_locked_contended_object);
	FOREACH (tid, *holders) {
		locked.count = 0;
		unmounted_locked_objects(snapshot->vm, virtual_thread_object(snapshot, *tid), &locked);
		FOREACH (object, locked)
			map_put(by_object, *object, tid);
	}
}

pid_t virtual_thread_locking(struct wait_context *context, uint64_t object)
{
	struct map *by_object = wait_context_map(context, "unmounted threads by locked object");
	bool *indexed;
	if (!RECALL(context, "unmounted threads indexed", 0, indexed))
		index_locked_objects(context, by_object);
	const pid_t *tid = object ? map_get(by_object, object) : NULL;
	return tid ? *tid : 0;
}
