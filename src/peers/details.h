/* Says who is at the other end of a wait for a socket or a pipe, and how long that has been silent. */
#pragma once

#include "locks/context.h"

struct peer_question {
	struct snapshot_thread *thread;
	uint64_t asleep_us; /* for how long it is known not to have run */
};
VECTOR_TYPE(peer_questions, struct peer_question);

/* Sets the `detail` of their waits. This searches all processes, so call it once, after the last look. */
void peers_describe(struct wait_context *context, const struct peer_questions *questions);
