/* The queue of threads that want a java.util.concurrent lock. */
#pragma once

#include "locks/context.h"

#define LOCKS_PACKAGE "java.util.concurrent.locks."
#define QUEUED_SYNC LOCKS_PACKAGE "AbstractQueuedSynchronizer"
#define QUEUED_LONG_SYNC LOCKS_PACKAGE "AbstractQueuedLongSynchronizer"
#define READ_WRITE_SYNC LOCKS_PACKAGE "ReentrantReadWriteLock$Sync"

#define LATCH_CLASS "java.util.concurrent.CountDownLatch"

/* The most lasting of the waits for exclusive use that are ahead of a thread. */
enum writer_ahead {
	WRITER_NONE, /* or only ones that may be leaving */
	WRITER_TIMED,
	WRITER_FOR_GOOD, /* asleep, with no time limit */
};

struct queue_place {
	uint64_t synchronizer;
	bool shared; /* it wants to read */
	enum writer_ahead writer_ahead;
};

/* NULL if the thread is not in that queue. Each queue is walked once in a look. */
const struct queue_place *queue_find(struct wait_context *context, uint64_t synchronizer,
                                     uint64_t thread_object);

/* The tid of the first in the queue that has no time limit, if that is an unmounted virtual thread; else 0.
 */
pid_t queue_first_unmounted(struct wait_context *context, uint64_t synchronizer);

/* Replaces `threads` with the Thread objects in the queue. */
void queue_list_threads(struct vm *vm, uint64_t synchronizer, struct address_vector *threads);
