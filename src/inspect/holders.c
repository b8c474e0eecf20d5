#include "inspect/holders.h"

#include "analysis/waiters.h"
#include "locks/holders.h"
#include "stack/query.h"

static bool waits_for_unowned_lock(const struct inspected *thread)
{
	return thread->thread.waits && thread->thread.unowned.code;
}

static bool any_waits_for_unowned_lock(const struct inspection *inspection)
{
	FOREACH_INSPECTED (thread, inspection)
		if (waits_for_unowned_lock(thread))
			return true;
	return false;
}

void holders_add_nominated_waiters(const struct inspection *inspection, struct tid_set *tids)
{
	FOREACH_INSPECTED (thread, inspection)
		if (waits_for_unowned_lock(thread) && thread->thread.wait.kind == WAIT_FUTEX &&
		    inspected_is_nominated(thread))
			tid_set_add(tids, thread->thread.model.tid);
}

static void keep_stacks(struct inspection *inspection)
{
	inspection->snapshot.keeps_stacks = true;
	FOREACH_INSPECTED (thread, inspection)
		FOREACH (frame, thread->thread.stack)
			if (stack_frame_in_application(frame))
				thread->taken_at = 0;
}

enum look_flags holders_ask_if_due(struct looker *looker, bool at_once)
{
	struct inspection *inspection = &looker->inspection;
	if (!any_waits_for_unowned_lock(inspection))
		return 0;

	_cleanup_(waiters_done) struct waiters waiters;
	waiters_init(&waiters, &inspection->analysis);
	bool has_asked = false;
	FOREACH_INSPECTED (thread, inspection) {
		size_t index = waiters_index_of(&waiters, thread->thread.model.tid);
		if (!waits_for_unowned_lock(thread) || index == CHAIN_END ||
		    !(at_once ||
		      (thread->observed.activity.samples > 1 && waiter_has_lasted(&waiters, index))))
			continue;
		holders_ask_for(&inspection->snapshot, &thread->thread);
		has_asked = true;
	}
	if (!has_asked || inspection->snapshot.keeps_stacks)
		return 0;
	keep_stacks(inspection);
	return LOOK_ALL;
}
