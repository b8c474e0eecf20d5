#include "pools/lenders/consumers.h"

#include "hotspot/references.h"
#include "pools/lenders/blocking-queue.h"
#include "pools/lenders/disruptor.h"
#include "pools/lenders/takers.h"

/* A consumer may take many items at once, and make room only when it has handled them all. Until then its
 * variables show that it gets on. */
static uint64_t progress_of(struct vm *vm, const struct java_call *call)
{
	uint64_t mark = java_call_digest(vm, call);
	_cleanup_(vector_done) struct address_vector objects = {0};
	java_call_objects(vm, call, &objects);
	FOREACH (object, objects)
		mark = hash_number(mark, object_number(vm, *object, "java.util.ArrayList$Itr", "cursor", 4) +
		                                 object_number(vm, *object, "java.util.LinkedList$ListItr",
		                                               "nextIndex", 4));
	return mark;
}

static void add_once(struct pid_vector *tids, pid_t tid)
{
	if (!tids->count || tids->items[tids->count - 1] != tid)
		VECTOR_ADD(tids, tid);
}

static void add_ring(struct vm *vm, const struct java_call *call, struct address_vector *rings)
{
	_cleanup_(vector_done) struct address_vector variables = {0};
	java_call_variables(vm, call, &variables);
	if (variables.count)
		VECTOR_ADD(rings, ring_held_up_by(vm, variables.items[0]));
}

static void search_calls(struct wait_context *context, const struct map *queues,
                         const struct snapshot_thread *thread)
{
	struct vm *vm = context->snapshot->vm;
	_cleanup_(vector_done) struct address_vector sources = {0};
	for (struct java_call call = {0}; java_call_next(thread, &call);) {
		sources.count = 0;
		if (ring_is_processing_call(&call))
			add_ring(vm, &call, &sources);
		else
			call_takes_from(context, &call, &sources);
		FOREACH (source, sources) {
			struct full_queue *queue = map_get(queues, blocking_queue_core(vm, *source));
			if (!queue)
				continue;
			add_once(&queue->consumers, thread->model.tid);
			queue->consumers_mark += progress_of(vm, &call);
		}
	}
}

/* A thread that runs may have no stack, or no variables in the frame that matters. It is a candidate if its
 * Thread or its task leads to the queue. */
static void search_task(struct wait_context *context, const struct map *queues,
                        const struct snapshot_thread *thread)
{
	struct vm *vm = context->snapshot->vm;
	uint64_t self = snapshot_thread_object(context->snapshot, thread);
	uint64_t task = thread_object_task(vm, self);
	_cleanup_(vector_done) struct address_vector near = {0};
	object_add_referents(vm, self, &near);
	object_add_referents(vm, task, &near);
	for (size_t i = 0, count = near.count; i < count; i++)
		object_add_referents(vm, near.items[i], &near);
	FOREACH (object, near) {
		struct full_queue *queue = map_get(queues, blocking_queue_core(vm, *object));
		if (queue && queue->kind != QUEUE_RING)
			add_once(&queue->candidates, thread->model.tid);
	}

	struct full_queue *ring = map_get(queues, ring_held_up_by(vm, task));
	if (ring)
		add_once(&ring->candidates, thread->model.tid);
}

void consumers_find(struct wait_context *context, const struct map *queues, const struct tid_set *producers)
{
	FOREACH (thread, context->snapshot->threads) {
		search_calls(context, queues, *thread);
		if ((*thread)->state == 'R' && !tid_set_has(producers, (*thread)->model.tid))
			search_task(context, queues, *thread);
	}
}
