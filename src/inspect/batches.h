/* Goes through all virtual threads, a few at a time, so that each batch fits between two collections. */
#pragma once

#include "locks/context.h"

/* `thread` has its state and no more, and lasts only for the call. It is NULL for one that is mounted or has
 * ended. A batch that a collection fell into is visited again. */
typedef void batch_visitor(struct wait_context *context, size_t index, struct snapshot_thread *thread,
                           void *data);

void batches_visit(struct snapshot *snapshot, batch_visitor *visit, void *data);
