#include "pools/lenders/disruptor.h"

#include "base/text.h"
#include "hotspot/containers.h"

#define CLAIM "ProducerSequencer.next"
#define LOG4J_TURN "logging.log4j.core.async.AsyncLogger"

/* Log4j lets one producer at a time spin on a full ring. The others want a monitor. */
static uint64_t ring_behind_log4j_monitor(struct vm *vm, const struct snapshot_thread *thread,
                                          const char *function)
{
	if (!contains(function, LOG4J_TURN) || !contains(function, "Disruptor.enqueue"))
		return 0;
	uint64_t logger = stack_find_by_field(vm, thread, LOG4J_TURN, "queueFullEnqueueLock");
	return object_follow(vm, logger, "disruptor.ringBuffer.sequencer");
}

struct offer ring_offer(struct vm *vm, const struct snapshot_thread *thread)
{
	const char *function = innermost_library_call(thread);
	if (!contains(function, "disruptor."))
		return (struct offer){ring_behind_log4j_monitor(vm, thread, function), QUEUE_RING};
	if (!stack_has_call(thread, STRINGS(CLAIM)))
		return (struct offer){0};
	/* A producer spins, and where it was caught running its innermost frame shows no variables. */
	uint64_t sequencer = stack_find_by_field(vm, thread, CLAIM, "gatingSequences");
	if (!sequencer)
		sequencer = object_follow(vm, stack_find_by_field(vm, thread, "", "sequencer"), "sequencer");
	return (struct offer){sequencer, QUEUE_RING};
}

static bool read_least(struct vm *vm, uint64_t array, int64_t *ret)
{
	_cleanup_(vector_done) struct address_vector sequences = {0};
	container_add_array(vm, array, &sequences);
	*ret = INT64_MAX;
	FOREACH (sequence, sequences) {
		int64_t position;
		/* A group computes its position, and leaves this field alone. */
		if (object_any_field(vm, *sequence, "sequences") ||
		    !object_follow_number(vm, *sequence, "value", 8, &position))
			return false;
		*ret = MIN(*ret, position);
	}
	return sequences.count;
}

/* The last event that every consumer is done with. */
static bool read_tail(struct vm *vm, uint64_t sequencer, int64_t *ret)
{
	return read_least(vm, object_follow(vm, sequencer, "gatingSequences"), ret);
}

bool ring_read(struct vm *vm, struct full_queue *ring)
{
	int64_t tail, head, limit;
	if (!read_tail(vm, ring->object, &tail) ||
	    !object_follow_number(vm, ring->object, "cursor.value", 8, &head) ||
	    !object_follow_number(vm, ring->object, "bufferSize", 4, &limit) || limit <= 0)
		return false;
	struct pool *pool = &ring->pool;
	pool->type = "Disruptor";
	pool->limit = limit;
	/* Since version 4, a producer claims its place before it waits for room. */
	pool->size = head > tail ? MIN((uint64_t)head - (uint64_t)tail, pool->limit) : 0;
	pool->is_full = pool->size == pool->limit;
	pool->mark = hash_number(HASH_START, tail);
	return true;
}

bool ring_is_processing_call(const struct java_call *call)
{
	return contains_any(call->model->function,
	                    STRINGS("disruptor.BatchEventProcessor.", "disruptor.WorkProcessor.run"));
}

uint64_t ring_held_up_by(struct vm *vm, uint64_t processor)
{
	uint64_t sequencer = object_follow(vm, processor, "sequenceBarrier.sequencer");
	int64_t position, tail, ahead;
	if (!object_follow_number(vm, processor, "sequence.value", 8, &position) ||
	    !read_tail(vm, sequencer, &tail) || position > tail)
		return 0;
	/* One that has caught up with the processors ahead of it only waits for those. */
	uint64_t leaders = object_follow(vm, processor, "sequenceBarrier.dependentSequence.sequences");
	return read_least(vm, leaders, &ahead) && ahead <= position ? 0 : sequencer;
}
