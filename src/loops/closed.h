/* Loops whose code has no way out. */
#pragma once

#include "locks/context.h"

bool closed_loop_sign(struct wait_context *context, const struct snapshot_thread *thread, struct sign *ret);
