#pragma once

#include "locks/context.h"

/* The thread that runs a java.lang.Thread, or stands for it while it is unmounted; or NULL. */
struct snapshot_thread *thread_of_object(struct wait_context *context, uint64_t thread_object);

/* The owner is the thread of a java.lang.Thread object, which may be virtual or have ended. */
void wait_set_java_owner(struct wait_context *context, struct wait *wait, uint64_t thread_object);

/* The owner is a virtual thread that has no carrier. Returns false if it is not among those listed. */
bool wait_set_unmounted_owner(struct wait_context *context, struct wait *wait, pid_t tid);

/* Many virtual threads take turns on one carrier. So that a lock which they pass on does not seem to stay
 * with the carrier, this is mixed into its identity. It is 0 for an owner that is no mounted virtual thread.
 */
uint64_t wait_mounted_owner_mark(struct wait_context *context, const struct wait *wait);
