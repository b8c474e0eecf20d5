/* Threads that go round a ring in a map, such as a race between two writers leaves. */
#pragma once

#include "locks/context.h"

bool ring_sign(struct wait_context *context, const struct snapshot_thread *thread, struct sign *ret);
