#include "inspect/peer-details.h"

#include "analysis/focus.h"
#include "base/timespan.h"
#include "peers/details.h"

/* A watcher's report is thrown away unless it has a finding. */
static bool report_is_wanted(const struct looker *looker)
{
	if (!looker->history)
		return true;
	_cleanup_(tid_set_done) struct tid_set lasting = focus_on_lasting(&looker->inspection.analysis);
	_cleanup_(tid_set_done) struct tid_set in_still_pools =
		focus_on_unsettled(&looker->inspection.analysis);
	return lasting.count || in_still_pools.count;
}

static uint64_t time_asleep(const struct inspected *thread)
{
	const struct observed *observed = &thread->observed;
	if (thread->thread.unmounted || activity_ran(&observed->activity))
		return 0;
	return activity_span_us(&observed->activity) + (observed->age ? observed->age->asleep_us : 0);
}

void peer_details_add(struct looker *looker)
{
	if (looker->ended || !report_is_wanted(looker))
		return;
	_cleanup_(vector_done) struct peer_questions questions = {0};
	/* From the back, so that virtual threads come last. They may be too many. */
	struct snapshot *snapshot = &looker->inspection.snapshot;
	for (size_t i = snapshot->threads.count; i-- > 0;) {
		struct snapshot_thread *thread = snapshot->threads.items[i];
		if (thread->waits && wait_has(&thread->wait, TRAIT_MAY_AWAIT_INPUT))
			VECTOR_ADD(&questions,
			           (struct peer_question){thread, time_asleep((struct inspected *)thread)});
	}

	_cleanup_(wait_context_done) struct wait_context context;
	wait_context_init(&context, snapshot, monotonic_us());
	context.kernel.sockets = TAKE(looker->inspection.last_sockets, (struct known_sockets){0});
	peers_describe(&context, &questions);
}
