/* The lock records its first reader. Each of the others keeps a count in a thread-local variable. */
#include "locks/hotspot/readers.h"

#include "locks/hotspot/java-owner.h"

#define THREAD_LOCAL_MAP "java.lang.ThreadLocal$ThreadLocalMap"
#define THREAD_LOCALS_MAX 65536
struct read_hold {
	pid_t tid;
	struct read_hold *next;
};

static void list_holds_of(struct wait_context *context, const struct snapshot_thread *thread,
                          struct map *holds)
{
	struct vm *vm = context->snapshot->vm;
	uint64_t locals =
		object_reference(vm, java_thread_object(vm, &thread->java), THREAD_CLASS, "threadLocals");
	uint64_t table = object_reference(vm, locals, THREAD_LOCAL_MAP, "table");
	size_t length = table ? MIN(array_length(vm, table), THREAD_LOCALS_MAX) : 0;
	for (size_t i = 0; i < length; i++) {
		uint64_t entry = array_reference(vm, table, i);
		uint64_t value = object_reference(vm, entry, THREAD_LOCAL_MAP "$Entry", "value");
		if ((int32_t)object_number(vm, value, READ_WRITE_SYNC "$HoldCounter", "count", 4) <= 0)
			continue;
		uint64_t variable = object_reference(vm, entry, "java.lang.ref.Reference", "referent");
		struct read_hold *hold = ARENA_NEW(&context->arena, struct read_hold);
		*hold = (struct read_hold){thread->model.tid, map_get(holds, variable)};
		if (variable)
			map_put(holds, variable, hold);
	}
}

/* By ascending tid. */
static const struct read_hold *later_readers(struct wait_context *context, uint64_t synchronizer)
{
	const struct snapshot *snapshot = context->snapshot;
	struct map *holds = wait_context_map(context, "read holds"); /* by a lock's thread-local variable */
	bool *listed;
	if (!RECALL(context, "read holds listed", 0, listed))
		for (size_t i = snapshot->threads.count; i-- > 0;)
			if (snapshot->threads.items[i]->java.address)
				list_holds_of(context, snapshot->threads.items[i], holds);
	return map_get(holds, object_reference(snapshot->vm, synchronizer, READ_WRITE_SYNC, "readHolds"));
}

/* The upper half of the state, which JDK 25 made twice as wide. */
static uint64_t count_read_holds(struct vm *vm, uint64_t synchronizer)
{
	if (object_is(vm, synchronizer, QUEUED_LONG_SYNC))
		return object_number(vm, synchronizer, QUEUED_LONG_SYNC, "state", 8) >> 32;
	return object_number(vm, synchronizer, QUEUED_SYNC, "state", 4) >> 16;
}

static struct wait find_readers(struct wait_context *context, uint64_t synchronizer)
{
	struct vm *vm = context->snapshot->vm;
	struct wait wait = {0};
	uint64_t first = object_reference(vm, synchronizer, READ_WRITE_SYNC, "firstReader");
	uint64_t first_holds =
		first ? object_number(vm, synchronizer, READ_WRITE_SYNC, "firstReaderHoldCount", 4) : 0;
	wait_set_java_owner(context, &wait, first);
	if (wait.owner_state == OWNER_ENDED || count_read_holds(vm, synchronizer) <= first_holds)
		return wait;

	_cleanup_(vector_done) struct pid_vector tids = {0};
	if (wait.owner)
		VECTOR_ADD(&tids, wait.owner);
	for (const struct read_hold *hold = later_readers(context, synchronizer); hold; hold = hold->next)
		if (hold->tid != wait.owner)
			VECTOR_ADD(&tids, hold->tid);
	if (!tids.count)
		return wait;
	wait = (struct wait){.owner_state = OWNER_THREAD, .owner = tids.items[0]};
	if (tids.count > 1)
		ARENA_KEEP(&context->snapshot->report->arena, wait.owners, tids);
	return wait;
}

void wait_set_readers(struct wait_context *context, struct wait *wait, uint64_t synchronizer)
{
	struct wait *known;
	if (!RECALL(context, "readers", synchronizer, known))
		*known = find_readers(context, synchronizer);
	wait->owner_state = known->owner_state;
	wait->owner = known->owner;
	wait->owner_name = known->owner_name;
	wait->owners = known->owners;
}
