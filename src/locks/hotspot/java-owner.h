#pragma once

#include "locks/context.h"

/* The owner is the thread of a java.lang.Thread object, which may be virtual or have ended. */
void wait_set_java_owner(struct wait_context *context, struct wait *wait, uint64_t thread_object);
