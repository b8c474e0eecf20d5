/* Reads the JVM's pools and queues from its heap, and leads each wait for one of them on to the threads that
 * could end it. */
#pragma once

#include "locks/context.h"
#include "model/pool.h"

/* Call it once the waits are decoded. The snapshot must have a VM. Returns false, and changes nothing, if a
 * collector may have moved the heap meanwhile. */
bool pools_read(struct wait_context *context, struct pool_vector *pools);
