#include "locks/libraries/queued-lock.h"

#include "base/hash.h"

#define WAITERS_MAX 16384
#define STACK_SEARCHED_MAX (2 * KIB)

struct ring {
	uint64_t *items;
	size_t count;
};

/* Empty unless it closes. */
static struct ring read_ring(struct wait_context *context, uint64_t first)
{
	_cleanup_(vector_done) VECTOR(uint64_t) records = {0};
	_cleanup_(map_done) struct map seen = {0};
	uint64_t record = first;
	for (; record && !map_get(&seen, record) && records.count < WAITERS_MAX;
	     record = memory_u64(context->memory, record)) {
		map_put(&seen, record, &seen);
		VECTOR_ADD(&records, record);
	}
	struct ring ring = {0};
	if (record == first)
		ARENA_KEEP(&context->arena, ring, records);
	return ring;
}

static bool is_queued(struct wait_context *context, const struct lock_queue *queue, uint64_t lock,
                      uint64_t futex)
{
	struct ring *ring;
	if (!RECALL(context, "rings of waiters", hash_number((uintptr_t)queue, lock), ring))
		*ring = read_ring(context, queue->first_record(context->memory, lock));
	FOREACH (record, *ring)
		if ((int64_t)(*record - futex) >= queue->nearest &&
		    (int64_t)(*record - futex) <= queue->furthest)
			return true;
	return false;
}

uint64_t queued_lock_find(struct wait_context *context, const struct snapshot_thread *thread, size_t depth,
                          const struct lock_queue *queue)
{
	uint64_t start = thread->syscall.sp, end = start + STACK_SEARCHED_MAX;
	if (depth < thread->stack.count && thread->stack.items[depth].native)
		end = MIN(end, stack_frame_base(thread, &thread->stack.items[depth]));
	for (uint64_t at = start; at < end; at += sizeof(uint64_t)) {
		uint64_t lock = memory_u64(context->memory, at);
		if (lock % sizeof(uint64_t) == 0 && maps_find(&context->snapshot->target->maps, lock) &&
		    is_queued(context, queue, lock, thread->syscall.arguments[0]))
			return lock;
	}
	return 0;
}
