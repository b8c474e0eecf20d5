#include "locks/hotspot/java-owner.h"

#include "base/hash.h"
#include "base/log.h"
#include "locks/describe.h"

static struct snapshot_thread *find_unmounted(struct wait_context *context, uint64_t thread_object)
{
	struct map *unmounted = wait_context_map(context, "unmounted threads");
	bool *filled;
	if (!MAP_RECALL(unmounted, 0, filled))
		FOREACH (thread, context->snapshot->threads)
			if ((*thread)->unmounted)
				map_put(unmounted, (*thread)->unmounted, *thread);
	return map_get(unmounted, thread_object);
}

struct snapshot_thread *thread_of_object(struct wait_context *context, uint64_t thread_object)
{
	if (!thread_object)
		return NULL;
	uint64_t carrier = thread_object_carrier(context->snapshot->vm, thread_object);
	return carrier ? snapshot_find_by_object(context->snapshot, carrier)
	               : find_unmounted(context, thread_object);
}

bool wait_set_unmounted_owner(struct wait_context *context, struct wait *wait, pid_t tid)
{
	if (!virtual_threads_find(&context->snapshot->virtual, tid))
		return false;
	wait->owner_state = OWNER_THREAD;
	wait->owner = tid;
	return true;
}

static void index_mounted_threads(struct snapshot *snapshot, struct map *by_carrier)
{
	FOREACH (thread, snapshot->threads) {
		uint64_t object = (*thread)->unmounted ? 0 : snapshot_thread_object(snapshot, *thread);
		if (object_class(snapshot->vm, object) != snapshot->virtual.class.klass)
			continue;
		pid_t *tid;
		MAP_RECALL(by_carrier, (*thread)->model.tid, tid);
		*tid = thread_object_tid(snapshot->vm, object);
	}
}

uint64_t wait_mounted_owner_mark(struct wait_context *context, const struct wait *wait)
{
	if (!context->snapshot->virtual.in_use || wait->owner <= 0)
		return 0;
	struct map *by_carrier = wait_context_map(context, "mounted threads");
	bool *indexed;
	if (!RECALL(context, "mounted threads indexed", 0, indexed))
		index_mounted_threads(context->snapshot, by_carrier);
	const pid_t *tid = map_get(by_carrier, wait->owner);
	return tid ? hash_number(HASH_START, *tid) : 0;
}

void wait_set_java_owner(struct wait_context *context, struct wait *wait, uint64_t thread_object)
{
	struct vm *vm = context->snapshot->vm;
	uint64_t carrier = thread_object_carrier(vm, thread_object);
	wait_set_owner(wait, snapshot_find_by_object(context->snapshot, carrier));
	if (wait->owner || !thread_object)
		return;

	if (thread_object_has_ended(vm, thread_object)) {
		wait->owner_state = OWNER_ENDED;
	} else if (!carrier) {
		if (wait_set_unmounted_owner(context, wait, thread_object_tid(vm, thread_object)))
			return;
		wait->owner_state = OWNER_UNMOUNTED;
	} else {
		log_debug(
			"the owner of a %s is unknown: its Thread is not among the JVM's, and has not ended",
			wait->object ?: "lock");
		return;
	}
	wait->owner_name = thread_object_name(vm, thread_object);
}
