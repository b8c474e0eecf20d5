/* The JDK's blocking queues. */
#pragma once

#include "pools/lenders/full-queue.h"

/* What the queue is known by: itself, or the part of a SynchronousQueue that producers park on. */
uint64_t blocking_queue_core(struct vm *vm, uint64_t queue);

struct offer blocking_queue_offer(const struct snapshot *snapshot, const struct snapshot_thread *thread);

/* The item that is to leave next, if the queue keeps its items in an array; or 0. */
uint64_t blocking_queue_head(struct vm *vm, uint64_t queue);

/* Fills in the pool's type, figures and mark, once the producers are known. False if a field is missing. */
bool blocking_queue_read(struct vm *vm, struct full_queue *queue);
