/* A child process that is blocked on a pipe which only the JVM could serve, and which no thread there does.
 */
#pragma once

#include "peers/awaited.h"

/* SIGN_BLOCKED_CHILD, or none, for a thread that waits for `awaited->child`. */
struct sign blocked_child_sign(struct wait_context *context, const struct snapshot_thread *thread,
                               const struct awaited_child *awaited);
