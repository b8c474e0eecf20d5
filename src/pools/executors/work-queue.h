/* The queues in which executors keep tasks that are ready to run. */
#pragma once

#include "hotspot/classes.h"

/* One of an unknown class reads as empty. */
struct work_queue {
	size_t length;
	bool takes_all; /* it is known never to refuse a task */
	/* Changes when a task is taken. For a linked or a priority queue it is an address, which a collection
	 * changes too, so a pool's own count is better. */
	uint64_t head_mark;
};

/* Also appends its tasks, unless `tasks` is NULL. */
struct work_queue work_queue_read(struct vm *vm, uint64_t queue, struct address_vector *tasks);

/* If it is a SynchronousQueue, appends the Thread objects that wait to hand it a task. */
void work_queue_list_submitters(struct vm *vm, uint64_t queue, struct address_vector *threads);
