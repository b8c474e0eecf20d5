/* Gives a thread that computes the sign of an endless loop or of a regular expression, if it shows one. */
#pragma once

#include "locks/context.h"

/* Call it once the thread's wait is decoded. */
void loop_read(struct wait_context *context, struct snapshot_thread *thread);
