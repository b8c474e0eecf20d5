#include "locks/hotspot/queue.h"

#include "base/text.h"

#define QUEUE_LENGTH_MAX 1000000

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
	if (ends_with(class_name(vm, object_class(vm, node)), "$SharedNode"))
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

static enum writer_ahead judge_writer(struct wait_context *context, uint64_t thread_object)
{
	struct snapshot *snapshot = context->snapshot;
	uint64_t carrier = thread_object_carrier(snapshot->vm, thread_object);
	const struct snapshot_thread *thread = snapshot_find_by_object(snapshot, carrier);
	uint32_t status = thread_object_status(snapshot->vm, carrier);
	if (!thread || !(status & JAVA_PARKED))
		return WRITER_NONE;
	if (status & JAVA_TIMED)
		return WRITER_TIMED;
	return is_asleep(snapshot->target, thread) ? WRITER_FOR_GOOD : WRITER_NONE;
}

static void walk_queue(struct wait_context *context, uint64_t synchronizer, struct map *places)
{
	struct vm *vm = context->snapshot->vm;
	const struct family *family = family_of(vm, synchronizer);
	/* Only the links from the tail are always set. */
	_cleanup_(vector_done) struct address_vector nodes = {0};
	for (uint64_t node = object_reference(vm, synchronizer, family->synchronizer, "tail");
	     node && nodes.count < QUEUE_LENGTH_MAX; node = object_reference(vm, node, family->node, "prev"))
		VECTOR_ADD(&nodes, node);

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
