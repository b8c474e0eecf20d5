/* No queue records who takes from it, so that is told from what each thread does. */
#pragma once

#include "pools/lenders/full-queue.h"

/* Fills in the consumers and their mark. `queues` leads from an object to its struct full_queue. */
void consumers_find(struct wait_context *context, const struct map *queues, const struct tid_set *producers);
