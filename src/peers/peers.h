/* Says which child process a thread waits for, and whether that child is blocked. details.h has the rest of
 * what is known of a peer, which is too dear for every look. */
#pragma once

#include "locks/context.h"

/* Call it once the thread's wait is decoded. */
void peer_read(struct wait_context *context, struct snapshot_thread *thread);
