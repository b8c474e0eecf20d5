#include "pools/lenders/blocking-queue.h"

#include "base/text.h"
#include "hotspot/containers.h"
#include "hotspot/identity.h"
#include "model/idioms.h"

#define ARRAY_QUEUE CONCURRENT "ArrayBlockingQueue"
#define LINKED_QUEUE CONCURRENT "LinkedBlockingQueue"
#define LINKED_DEQUE CONCURRENT "LinkedBlockingDeque"

/* How far the queue's method can be from the call that parks. */
#define CALLS_MAX 12

static struct offer bounded_offer(struct vm *vm, const struct java_call *call)
{
	_cleanup_(vector_done) struct address_vector variables = {0};
	java_call_variables(vm, call, &variables);
	if (variables.count < 2)
		return (struct offer){0};
	return (struct offer){variables.items[0], QUEUE_BOUNDED, variables.items[1],
	                      contains(call->model->function, ".offer")};
}

uint64_t blocking_queue_core(struct vm *vm, uint64_t queue)
{
	return object_reference(vm, queue, CONCURRENT "SynchronousQueue", "transferer") ?: queue;
}

static struct offer hand_off(const struct snapshot *snapshot, const struct snapshot_thread *thread)
{
	uint64_t self = snapshot_thread_object(snapshot, thread);
	return (struct offer){thread_object_blocker(snapshot->vm, self), QUEUE_HAND_OFF};
}

struct offer blocking_queue_offer(const struct snapshot *snapshot, const struct snapshot_thread *thread)
{
	size_t depth = 0;
	bool awaits = false;
	for (struct java_call call = {0}; java_call_next(thread, &call);) {
		if (++depth > CALLS_MAX || call.model->origin == ORIGIN_APPLICATION)
			break;
		/* A producer that only wants the queue's lock may be about to give up. */
		if (awaits && frame_is(call.model, IDIOM_ADDS_ITEM))
			return bounded_offer(snapshot->vm, &call);
		/* One with a time limit is left out, since a hand-off and a timeout leave the same trace. */
		if (frame_is(call.model, IDIOM_HANDS_OFF))
			return hand_off(snapshot, thread);
		awaits = contains(call.model->function, "$ConditionObject.await");
	}
	return (struct offer){0};
}

uint64_t blocking_queue_head(struct vm *vm, uint64_t queue)
{
	uint64_t items = object_reference(vm, queue, ARRAY_QUEUE, "items");
	uint32_t index = object_number(vm, queue, ARRAY_QUEUE, "takeIndex", 4);
	return items && index < array_length(vm, items) ? array_reference(vm, items, index) : 0;
}

static void mark_object(struct vm *vm, struct pool *pool, uint64_t object)
{
	pool->mark = hash_number(pool->mark, object_identity(vm, object));
}

/* After a whole turn, the index is as it was, and so is the item if they are all one object. The first
 * waiter is not; but it also changes when one times out, so it is left out if it can be. */
static void mark_array(struct vm *vm, struct full_queue *queue)
{
	struct pool *pool = &queue->pool;
	pool->mark = hash_number(pool->mark, object_number(vm, queue->object, ARRAY_QUEUE, "takeIndex", 4));
	mark_object(vm, pool, blocking_queue_head(vm, queue->object));
	uint64_t first_waiter = object_follow(vm, queue->object, "notFull.firstWaiter");
	if (!queue->has_timed_producer)
		mark_object(vm, pool, first_waiter);
	else if (queue->reuses_items)
		queue->last_resort_mark = object_identity(vm, first_waiter);
}

/* The first node may be one that has been served, and stay so for one more hand-off. */
static bool read_hand_off(struct vm *vm, struct full_queue *queue)
{
	struct pool *pool = &queue->pool;
	uint64_t first = object_follow(vm, queue->object, "head");
	bool is_synchronous = contains(object_class_name(vm, queue->object), "SynchronousQueue");
	pool->type = is_synchronous ? "SynchronousQueue" : "LinkedTransferQueue";
	pool->is_full = true;
	mark_object(vm, pool, first);
	mark_object(vm, pool, object_follow(vm, first, "next"));
	return first;
}

bool blocking_queue_read(struct vm *vm, struct full_queue *queue)
{
	if (queue->kind == QUEUE_HAND_OFF)
		return read_hand_off(vm, queue);
	struct pool *pool = &queue->pool;
	uint64_t object = queue->object;
	int64_t size = container_size(vm, object), limit = 0;
	if (object_is(vm, object, ARRAY_QUEUE)) {
		pool->type = "ArrayBlockingQueue";
		limit = array_length(vm, object_reference(vm, object, ARRAY_QUEUE, "items"));
		mark_array(vm, queue);
	} else if (object_is(vm, object, LINKED_QUEUE)) {
		pool->type = "LinkedBlockingQueue";
		limit = (int32_t)object_number(vm, object, LINKED_QUEUE, "capacity", 4);
		mark_object(vm, pool, object_reference(vm, object, LINKED_QUEUE, "head"));
	} else if (object_is(vm, object, LINKED_DEQUE)) {
		pool->type = "LinkedBlockingDeque";
		limit = (int32_t)object_number(vm, object, LINKED_DEQUE, "capacity", 4);
		mark_object(vm, pool, object_reference(vm, object, LINKED_DEQUE, "first"));
		mark_object(vm, pool, object_reference(vm, object, LINKED_DEQUE, "last"));
	}
	if (size < 0 || limit <= 0)
		return false;
	pool->size = size;
	pool->limit = limit;
	pool->is_full = size >= limit;
	return true;
}
