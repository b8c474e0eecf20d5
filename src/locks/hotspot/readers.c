/* The lock records its first reader. Each of the others keeps a count in a thread-local variable. */
#include "locks/hotspot/readers.h"

#include <inttypes.h>

#include "locks/hotspot/java-owner.h"
#include "locks/hotspot/virtual-owners.h"

#define THREAD_LOCAL_MAP "java.lang.ThreadLocal$ThreadLocalMap"
#define THREAD_LOCALS_MAX 65536
#define HOLD_COUNTER READ_WRITE_SYNC "$HoldCounter"

struct read_hold {
	pid_t tid;
	struct read_hold *next;
};

static bool counts_a_hold(struct vm *vm, uint64_t counter)
{
	return (int32_t)object_number(vm, counter, HOLD_COUNTER, "count", 4) > 0;
}

/* Appends the thread-local variable of each lock that the thread reads, unless it is that lock's first. */
static void list_read_locks(struct vm *vm, uint64_t thread_object, struct address_vector *variables)
{
	uint64_t locals = object_reference(vm, thread_object, THREAD_CLASS, "threadLocals");
	uint64_t table = object_reference(vm, locals, THREAD_LOCAL_MAP, "table");
	size_t length = table ? MIN(array_length(vm, table), THREAD_LOCALS_MAX) : 0;
	for (size_t i = 0; i < length; i++) {
		uint64_t entry = array_reference(vm, table, i);
		if (!counts_a_hold(vm, object_reference(vm, entry, THREAD_LOCAL_MAP "$Entry", "value")))
			continue;
		uint64_t variable = object_reference(vm, entry, "java.lang.ref.Reference", "referent");
		if (variable)
			VECTOR_ADD(variables, variable);
	}
}

static bool is_later_reader(struct vm *vm, uint64_t thread_object)
{
	_cleanup_(vector_done) struct address_vector variables = {0};
	list_read_locks(vm, thread_object, &variables);
	return variables.count;
}

static void add_holds(struct wait_context *context, pid_t tid, uint64_t thread_object, struct map *holds)
{
	_cleanup_(vector_done) struct address_vector variables = {0};
	list_read_locks(context->snapshot->vm, thread_object, &variables);
	FOREACH (variable, variables) {
		struct read_hold *hold = ARENA_NEW(&context->arena, struct read_hold);
		*hold = (struct read_hold){tid, map_get(holds, *variable)};
		map_put(holds, *variable, hold);
	}
}

static void index_holds(struct wait_context *context, struct map *holds)
{
	struct snapshot *snapshot = context->snapshot;
	for (size_t i = snapshot->threads.count; i-- > 0;) {
		const struct snapshot_thread *thread = snapshot->threads.items[i];
		if (!thread->unmounted)
			add_holds(context, thread->model.tid, snapshot_thread_object(snapshot, thread),
			          holds);
	}
	const struct tid_list *readers = virtual_threads_that(snapshot, "later readers", is_later_reader);
	FOREACH (tid, *readers) {
		uint64_t object = virtual_thread_object(snapshot, *tid);
		if (!thread_object_carrier(snapshot->vm, object))
			add_holds(context, *tid, object, holds);
	}
}

/* By ascending tid. */
static const struct read_hold *later_readers(struct wait_context *context, uint64_t synchronizer)
{
	struct map *holds = wait_context_map(context, "read holds"); /* by a lock's thread-local variable */
	bool *listed;
	if (!RECALL(context, "read holds listed", 0, listed))
		index_holds(context, holds);
	return map_get(holds,
	               object_reference(context->snapshot->vm, synchronizer, READ_WRITE_SYNC, "readHolds"));
}

/* A thread's variables end with it, but the lock keeps the counter of the latest reader, with its id. Returns
 * that id if the counter has a hold and the thread is gone, and otherwise 0. */
static uint64_t ended_reader(const struct snapshot *snapshot, uint64_t synchronizer)
{
	struct vm *vm = snapshot->vm;
	uint64_t counter = object_reference(vm, synchronizer, READ_WRITE_SYNC, "cachedHoldCounter");
	/* That a virtual thread is in no list does not show that it has ended. */
	if (snapshot->virtual.in_use || !counts_a_hold(vm, counter))
		return 0;
	uint64_t id = object_number(vm, counter, HOLD_COUNTER, "tid", 8);
	FOREACH (java, snapshot->java_threads) {
		uint64_t alive = object_number(vm, java_thread_object(vm, java), THREAD_CLASS, "tid", 8);
		if (!alive || alive == id)
			return 0;
	}
	return id;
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
	uint64_t ended = tids.count ? 0 : ended_reader(context->snapshot, synchronizer);
	if (ended)
		return (struct wait){.owner_state = OWNER_ENDED,
		                     .owner_name = arena_printf(&vm->report->arena, "#%" PRIu64, ended)};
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
