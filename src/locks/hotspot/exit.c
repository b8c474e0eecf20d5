#include "locks/hotspot/exit.h"

#include "base/text.h"
#include "locks/decoders.h"
#include "locks/owner-tid.h"
#include "model/idioms.h"

static bool has_ended(struct wait_context *context, const struct java_thread *java)
{
	const struct snapshot *snapshot = context->snapshot;
	return java->tid > 0 && !snapshot_find(snapshot, java->tid) &&
	       (!target_is_live(snapshot->target) || inner_tid_has_ended(context, java->tid));
}

static bool any_has_ended(struct wait_context *context)
{
	FOREACH (java, context->snapshot->java_threads)
		if (has_ended(context, java))
			return true;
	return false;
}

struct blocked_exit find_blocked_exit(struct wait_context *context)
{
	struct blocked_exit blocked = {0};
	bool awaits_the_dead = false;
	if (!any_has_ended(context))
		return blocked;
	FOREACH (listed, context->snapshot->java_threads) {
		struct java_thread java = *listed;
		struct thread thread = {0};
		java_thread_read(context->snapshot->vm, context->memory, &java, &thread);
		if (!thread.java_id || thread.daemon)
			continue;
		if (has_ended(context, &java)) {
			awaits_the_dead = true;
			blocked.ended = blocked.ended ?: thread.name;
		} else if (streq(thread.name, EXIT_WAITER_NAME)) {
			blocked.waiter = java.tid;
		} else {
			/* The JVM is still wanted. */
			return (struct blocked_exit){0};
		}
	}
	return awaits_the_dead ? blocked : (struct blocked_exit){0};
}

bool decode_blocked_exit(struct wait_context *context, struct snapshot_thread *thread)
{
	if (thread->state != 'S' || !streq(thread->model.name, EXIT_WAITER_NAME))
		return false;
	struct blocked_exit blocked = find_blocked_exit(context);
	if (!blocked.waiter || blocked.waiter != thread->inner_tid)
		return false;
	thread->wait = (struct wait){WAIT_JOIN, .owner_state = OWNER_ENDED, .owner_name = blocked.ended};
	return true;
}
