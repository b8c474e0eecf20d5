#include "pools/lenders/queues.h"

#include "base/log.h"
#include "base/text.h"
#include "hotspot/identity.h"
#include "pools/lenders/blocking-queue.h"
#include "pools/lenders/consumers.h"
#include "pools/lenders/disruptor.h"

struct queues {
	struct wait_context *context;
	struct map by_object;
	struct full_queue_vector all;
	struct tid_set producers;
};

static void queues_done(struct queues *queues)
{
	FOREACH (queue, queues->all) {
		free((*queue)->producers.items);
		free((*queue)->consumers.items);
		free((*queue)->candidates.items);
	}
	free(queues->all.items);
	map_done(&queues->by_object);
	tid_set_done(&queues->producers);
}

/* Of Logback's or Log4j's AsyncAppender, or NULL. */
static const char *appender_name(struct vm *vm, const struct snapshot_thread *producer)
{
	return object_text(
		vm,
		object_follow(vm, stack_find_by_field(vm, producer, ".AsyncAppender", "queueSize"), "name"));
}

static void add_if_producer(struct queues *queues, const struct snapshot_thread *thread)
{
	struct vm *vm = queues->context->snapshot->vm;
	struct offer offer = blocking_queue_offer(queues->context->snapshot, thread);
	if (!offer.queue)
		offer = ring_offer(vm, thread);
	if (!offer.queue)
		return;

	struct full_queue *queue;
	if (!MAP_RECALL(&queues->by_object, offer.queue, queue)) {
		*queue = (struct full_queue){offer.queue, offer.kind, {.kind = POOL_QUEUE}};
		queue->pool.name = appender_name(vm, thread);
		VECTOR_ADD(&queues->all, queue);
	}
	queue->has_foreground_producer |=
		!thread->model.daemon || thread->unmounted || thread->model.virtual_thread;
	queue->has_timed_producer |= offer.is_timed;
	queue->reuses_items |= offer.item == blocking_queue_head(vm, offer.queue);
	VECTOR_ADD(&queue->producers, thread->model.tid);
	tid_set_add(&queues->producers, thread->model.tid);
}

/* A helper that prepares items ahead of need waits for room whenever the program is idle. */
static bool may_be_stocked_ahead(const struct full_queue *queue)
{
	if (queue->kind == QUEUE_HAND_OFF && !queue->consumers.count)
		return true;
	return queue->kind != QUEUE_RING && !queue->pool.name && queue->producers.count == 1 &&
	       !queue->has_foreground_producer;
}

static void finish(struct snapshot *snapshot, struct full_queue *queue)
{
	struct pool *pool = &queue->pool;
	struct arena *arena = &snapshot->report->arena;
	ARENA_KEEP(arena, pool->waiters, queue->producers);
	if (queue->consumers.count)
		ARENA_KEEP(arena, pool->servers, queue->consumers);
	else
		ARENA_KEEP(arena, pool->servers, queue->candidates);
	pool->mark += queue->consumers_mark;
	if (!queue->consumers.count || pool->limit == 1)
		pool->mark += queue->last_resort_mark;
	/* A look that lacks the consumers lacks their part of the mark. It gets a key of its own, so that it
	 * does not pass for a move.
	 */
	pool->key = object_identity(snapshot->vm, queue->object) | (queue->consumers.count > 0);
}

void queues_read(struct wait_context *context, struct pool_vector *pools)
{
	struct snapshot *snapshot = context->snapshot;
	_cleanup_(queues_done) struct queues queues = {context};
	FOREACH (thread, snapshot->threads)
		add_if_producer(&queues, *thread);

	bool any_is_full = false;
	FOREACH (queue, queues.all) {
		if (!((*queue)->kind == QUEUE_RING ? ring_read : blocking_queue_read)(snapshot->vm, *queue)) {
			log_debug("thread %d waits for room in a queue of an unknown version",
			          (*queue)->producers.items[0]);
			(*queue)->pool.type = NULL;
		}
		any_is_full |= (*queue)->pool.is_full;
	}
	if (any_is_full)
		consumers_find(context, &queues.by_object, &queues.producers);
	FOREACH (queue, queues.all) {
		finish(snapshot, *queue);
		if ((*queue)->pool.type && !may_be_stocked_ahead(*queue))
			VECTOR_ADD(pools, (*queue)->pool);
	}
}
