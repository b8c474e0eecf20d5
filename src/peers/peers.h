/* Says who is at the other end of a wait for a socket, a pipe or a child process. */
#pragma once

#include "locks/context.h"

/* Call it once the thread's wait is decoded. */
void peer_read(struct wait_context *context, struct snapshot_thread *thread);
