#include "locks/hotspot/queue.h"

#include "base/text.h"

#define QUEUE_LENGTH_MAX 1000000
/* How far from its head a queue is searched for a waiter that has no time limit. */
#define FRONT_LENGTH 64

struct family {
	const char *synchronizer, *node;
};

static const struct family *family_of(struct vm *vm, uint64_t synchronizer)
{
	static const struct family plain = {QUEUED_SYNC, QUEUED_SYNC "$Node"};
	static const struct family wide = {QUEUED_LONG_SYNC, QUEUED_LONG_SYNC "$Node"};
	return object_is(vm, synchronizer, wide.synchronizer) ? &wide : &plain;
}

/* JDK 14 renamed the field. It is null in the head, and once a thread has given up. */
static uint64_t node_thread(struct vm *vm, const struct family *family, uint64_t node)
{
	return object_reference(vm, node, family->node, "waiter")
	               ?: object_reference(vm, node, family->node, "thread");
}

/* Before JDK 14 a shared node pointed to a marker, which is a node with no thread and no place in a queue. */
static bool node_is_shared(struct vm *vm, const struct family *family, uint64_t node)
{
	if (ends_with(object_class_name(vm, node), "$SharedNode"))
		return true;
	uint64_t marker = object_reference(vm, node, family->node, "nextWaiter");
	return marker && !node_thread(vm, family, marker);
}

/* A writer that was interrupted or timed out still shows as parked until it gets a CPU. */
static bool is_asleep(const struct target *target, const struct snapshot_thread *thread)
{
	if (!target_is_live(target))
		return thread->state != 'R';
	return kernel_thread_is_asleep(target, thread->model.tid);
}

/* 0 for a thread that is not an unmounted one. */
static uint32_t unmounted_status(const struct snapshot *snapshot, uint64_t thread_object)
{
	struct unmounted state;
	return snapshot->virtual.in_use &&
	                       unmounted_read(snapshot->vm, &snapshot->virtual.class, thread_object, &state)
	               ? state.status
	               : 0;
}

static enum writer_ahead judge_writer(struct wait_context *context, uint64_t thread_object)
{
	struct snapshot *snapshot = context->snapshot;
	uint32_t unmounted = unmounted_status(snapshot, thread_object);
	if (unmounted & JAVA_PARKED)
		return unmounted & JAVA_TIMED ? WRITER_TIMED : WRITER_FOR_GOOD;

	uint64_t carrier = thread_object_carrier(snapshot->vm, thread_object);
	const struct snapshot_thread *thread = snapshot_find_by_object(snapshot, carrier);
	uint32_t status = thread_object_status(snapshot->vm, carrier);
	if (!thread || !(status & JAVA_PARKED))
		return WRITER_NONE;
	if (status & JAVA_TIMED)
		return WRITER_TIMED;
	return is_asleep(snapshot->target, thread) ? WRITER_FOR_GOOD : WRITER_NONE;
}

/* Last first, since only the links from the tail are always set. */
static void list_nodes(struct vm *vm, uint64_t synchronizer, struct address_vector *nodes)
{
	const struct family *family = family_of(vm, synchronizer);
	for (uint64_t node = object_reference(vm, synchronizer, family->synchronizer, "tail");
	     node && nodes->count < QUEUE_LENGTH_MAX; node = object_reference(vm, node, family->node, "prev"))
		VECTOR_ADD(nodes, node);
}

void queue_list_threads(struct vm *vm, uint64_t synchronizer, struct address_vector *threads)
{
	threads->count = 0;
	if (!synchronizer)
		return;
	_cleanup_(vector_done) struct address_vector nodes = {0};
	list_nodes(vm, synchronizer, &nodes);
	FOREACH (node, nodes) {
		uint64_t thread = node_thread(vm, family_of(vm, synchronizer), *node);
		if (thread)
			VECTOR_ADD(threads, thread);
	}
}

static pid_t find_first_unmounted(const struct snapshot *snapshot, uint64_t synchronizer)
{
	struct vm *vm = snapshot->vm;
	const struct family *family = family_of(vm, synchronizer);
	uint64_t node = object_reference(vm, synchronizer, family->synchronizer, "head");
	for (int i = 0; node && i < FRONT_LENGTH;
	     i++, node = object_reference(vm, node, family->node, "next")) {
		uint64_t thread = node_thread(vm, family, node);
		if (unmounted_status(snapshot, thread) == JAVA_PARKED)
			return thread_object_tid(vm, thread);
		uint32_t status = thread_object_status(vm, thread_object_carrier(vm, thread));
		if (status & JAVA_PARKED && !(status & JAVA_TIMED))
			break;
	}
	return 0;
}

pid_t queue_first_unmounted(struct wait_context *context, uint64_t synchronizer)
{
	if (!context->snapshot->virtual.in_use)
		return 0;
	pid_t *first;
	if (!RECALL(context, "first unmounted waiters", synchronizer, first))
		*first = find_first_unmounted(context->snapshot, synchronizer);
	return *first;
}

static void walk_queue(struct wait_context *context, uint64_t synchronizer, struct map *places)
{
	struct vm *vm = context->snapshot->vm;
	const struct family *family = family_of(vm, synchronizer);
	_cleanup_(vector_done) struct address_vector nodes = {0};
	list_nodes(vm, synchronizer, &nodes);

	bool has_readers = object_is(vm, synchronizer, READ_WRITE_SYNC);
	enum writer_ahead ahead = WRITER_NONE;
	for (size_t i = nodes.count; i-- > 0;) {
		uint64_t thread = node_thread(vm, family, nodes.items[i]);
		if (!thread)
			continue;
		struct queue_place *place = ARENA_NEW(&context->arena, struct queue_place);
		*place =
			(struct queue_place){synchronizer, node_is_shared(vm, family, nodes.items[i]), ahead};
		map_put(places, thread, place);
		if (has_readers && !place->shared && ahead != WRITER_FOR_GOOD) {
			enum writer_ahead writer = judge_writer(context, thread);
			ahead = MAX(ahead, writer);
		}
	}
}

const struct queue_place *queue_find(struct wait_context *context, uint64_t synchronizer,
                                     uint64_t thread_object)
{
	struct map *places = wait_context_map(context, "queue places");
	bool *walked;
	if (!RECALL(context, "walked queues", synchronizer, walked))
		walk_queue(context, synchronizer, places);
	const struct queue_place *place = map_get(places, thread_object);
	return place && place->synchronizer == synchronizer ? place : NULL;
}
