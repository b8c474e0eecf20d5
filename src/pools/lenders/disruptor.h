/* The LMAX Disruptor's ring. It is known here by its sequencer, which has all its positions. */
#pragma once

#include "pools/lenders/full-queue.h"

struct offer ring_offer(struct vm *vm, const struct snapshot_thread *thread);

/* Fills in the pool's type, figures and mark. False if a field is missing. */
bool ring_read(struct vm *vm, struct full_queue *ring);

/* Whether that is the loop of an event processor. */
bool ring_is_processing_call(const struct java_call *call);
/* The ring that an event processor holds up, as one of the slowest on it; 0 for any other object. */
uint64_t ring_held_up_by(struct vm *vm, uint64_t processor);
