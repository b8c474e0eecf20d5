/* Threads that match a regular expression, which can take for ever but cannot be shown to. */
#pragma once

#include "locks/context.h"

bool regex_sign(struct wait_context *context, const struct snapshot_thread *thread, struct sign *ret);
