#include "locks/inferred.h"

#include "base/text.h"
#include "locks/describe.h"

static const struct snapshot_thread *find_only_holder(struct futex_wait *futex, holder_test *is_inside)
{
	const struct snapshot_thread *owner = NULL;
	FOREACH (thread, futex->context->snapshot->threads) {
		FOREACH (frame, (*thread)->stack) {
			/* The innermost frame has called nothing, so it is no proof of being inside. */
			if (frame == (*thread)->stack.items || !frame->native ||
			    !is_inside(futex, *thread, frame))
				continue;
			if (owner && owner != *thread)
				return NULL;
			owner = *thread;
		}
	}
	return owner;
}

/* The search reads every stack, so the threads that wait for one lock share it. */
void infer_owner(struct futex_wait *futex, holder_test *is_inside)
{
	const struct snapshot_thread **owner;
	if (!RECALL(futex->context, "inferred owners", futex->word, owner))
		*owner = find_only_holder(futex, is_inside);
	wait_set_owner(futex->wait, *owner);
	futex->wait->inferred = *owner != NULL;
	if (!*owner)
		wait_doubt_owner(futex->thread,
		                 "it records none, and no stack, or more than one, is inside it");
}

bool infer_once(struct futex_wait *futex, holder_test *runs_once_routine)
{
	infer_owner(futex, runs_once_routine);
	if (!futex->wait->owner && !futex_is_in(futex, STRINGS("_once")))
		return false;
	futex->wait->kind = WAIT_ONCE;
	return true;
}
