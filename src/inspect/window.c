#include "inspect/window.h"

#include "analysis/focus.h"
#include "inspect/backlog.h"
#include "inspect/confirm.h"
#include "inspect/holders.h"

#define SAMPLES_PER_WINDOW 10

/* A watcher's JVM is presumed healthy, so no running thread is sampled or stopped until a wait has lasted. */
static enum look_flags running_if_due(struct looker *looker, int samples)
{
	if (!looker->history)
		return LOOK_RUNNING;
	if (samples <= SAMPLES_PER_WINDOW / 2)
		return 0;
	_cleanup_(tid_set_done) struct tid_set lasting = focus_on_lasting(&looker->inspection.analysis);
	return lasting.count ? LOOK_RUNNING : 0;
}

static void follow_suspects(struct looker *looker, uint64_t start_us, uint64_t window_us)
{
	struct analysis *analysis = &looker->inspection.analysis;
	for (int i = 1; i <= SAMPLES_PER_WINDOW && !looker->ended; i++) {
		uint64_t due = start_us + window_us * i / SAMPLES_PER_WINDOW, now = monotonic_us();
		bool is_last = i == SAMPLES_PER_WINDOW;
		if (now > due && !is_last)
			continue;
		exits_wait_until(&looker->inspection.exits, looker->live->target.memory, due);
		enum look_flags flags = running_if_due(looker, i) | holders_ask_if_due(looker, false) |
		                        (is_last ? LOOK_ALL : 0);
		_cleanup_(tid_set_done) struct tid_set suspects = focus_on_suspects(analysis);
		if (!suspects.count && !(flags & LOOK_ALL))
			continue;
		look_list(looker);
		look(looker, &suspects, flags);
	}
}

static bool is_unsettled(const struct looker *looker)
{
	_cleanup_(tid_set_done) struct tid_set unsettled = focus_on_unsettled(&looker->inspection.analysis);
	return unsettled.count && !looker->ended;
}

uint64_t window_watch(struct looker *looker, const struct tid_set *first_focus, uint64_t window_us,
                      uint64_t longest_us)
{
	struct analysis *analysis = &looker->inspection.analysis;
	unsigned round = 0;
	/* A look at the nominated threads alone lacks the stacks that some waits are told by. */
	FOREACH (thread, analysis->threads)
		(*thread)->activity = (struct activity){0};
	pool_histories_done(&analysis->pools);
	look(looker, first_focus, LOOK_ALL | running_if_due(looker, 0));
	if (!window_us && holders_ask_if_due(looker, true))
		look(looker, first_focus, LOOK_ALL | running_if_due(looker, 0));
	uint64_t start = monotonic_us() + 1;
	confirm_grave(looker, running_if_due(looker, 0), &round);
	if (!window_us)
		return 0;

	analysis->window_start_us = start;
	struct backlog *backlog = backlog_begin(looker);
	uint64_t watched_us = 0;
	do {
		follow_suspects(looker, start + watched_us, window_us);
		watched_us += window_us;
	} while (watched_us < longest_us && is_unsettled(looker));
	/* Slow looks may have left no turn for it. */
	if (holders_ask_if_due(looker, false))
		look(looker, first_focus, LOOK_ALL | running_if_due(looker, SAMPLES_PER_WINDOW));
	backlog_end(looker, backlog);
	confirm_grave(looker, running_if_due(looker, SAMPLES_PER_WINDOW), &round);
	if (looker->ended)
		analysis->window_start_us = 0;
	return watched_us;
}
