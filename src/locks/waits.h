/* What each thread waits for, and who holds it. This folder only decodes: it reads the target's memory, and
 * puts any question for the kernel to capture/kernel.h. */
#pragma once

#include "locks/context.h"

/* Sets the thread's wait. Some owners are found by their stacks, so walk those first. */
void wait_decode(struct wait_context *context, struct snapshot_thread *thread);

/* The same, but only for monitors and parks, and from the heap alone. The snapshot must have a VM. */
void wait_decode_java(struct wait_context *context, struct snapshot_thread *thread);

/* Readies the waits for a report. Call it once, after the last look. */
void waits_finish(struct snapshot *snapshot);
