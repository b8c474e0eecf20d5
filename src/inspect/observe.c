#include "inspect/observe.h"

#include "locks/spin.h"

#define SAMPLES_PER_WINDOW 10
/* The gap before a second read. A healthy thread has left any one signal handler by then. */
#define CONFIRM_DELAY_US (20 * MSEC)
#define HANDLER_CPU_US (2 * MSEC)
#define CONFIRM_ROUNDS 5
#define CHAIN_LOOKS_MAX 16

static bool mark_unseen_owners(struct survey *survey)
{
	_cleanup_(map_done) struct map owners = {0};
	FOREACH_SURVEYED (thread, survey)
		if (thread->thread.waits)
			map_put(&owners, thread->thread.wait.owner, thread);
	bool any = false;
	FOREACH_SURVEYED (thread, survey) {
		thread->observed.marked = !thread->taken_at && map_get(&owners, thread->thread.model.tid);
		any |= thread->observed.marked;
	}
	return any;
}

static bool find_spinners(struct looker *looker)
{
	bool any = false;
	FOREACH_SURVEYED (thread, &looker->survey)
		if (thread->thread.state == 'R' && thread->observed.age && thread->observed.age->nominated &&
		    !looker->no_stop)
			any |= thread->may_spin = spin_is_likely(&looker->survey.snapshot, &thread->thread);
	return any;
}

bool observe_nominated(struct looker *looker)
{
	struct survey *survey = &looker->survey;
	FOREACH_SURVEYED (thread, survey)
		thread->observed.marked = thread->observed.age && thread->observed.age->nominated;
	for (int looks = 0; looks < CHAIN_LOOKS_MAX; looks++) {
		look(looker, 0);
		if ((looks == 0 && find_spinners(looker)) || analysis_mark_suspects(&survey->analysis))
			return true;
		if (!mark_unseen_owners(survey))
			return false;
	}
	return true;
}

/* A thread that polls has always run. Its wait still holds if its owner slept through this look and the last.
 */
static void mark_confirmed(struct looker *looker, unsigned round)
{
	_cleanup_(map_done) struct map asleep = {0};
	FOREACH_SURVEYED (thread, &looker->survey)
		if (thread->observed.marked && look_still_holds(looker, thread))
			map_put(&asleep, thread->thread.model.tid, &thread->observed.activity);
	FOREACH_SURVEYED (thread, &looker->survey) {
		struct observed *observed = &thread->observed;
		const struct activity *owner = map_get(&asleep, observed->activity.last.wait.owner);
		/* A handler that is about to return may just be waiting for a CPU. */
		bool stuck_in_crash =
			observed->crash && (thread->thread.state != 'R' ||
		                            observed->activity.latest_cpu_ns / 1000 >= HANDLER_CPU_US);
		if (observed->marked && observed->activity.repeated &&
		    (stuck_in_crash || map_get(&asleep, thread->thread.model.tid) ||
		     (owner && !owner->latest_cpu_ns)))
			observed->confirmation = round;
	}
}

/* The waits of one round held at one instant if no thread in it ran from its copy until every owner was read.
 */
static void confirm(struct looker *looker, enum look_flags stop, unsigned *round)
{
	for (int i = 0; i < CONFIRM_ROUNDS && analysis_mark_unconfirmed(&looker->survey.analysis); i++) {
		sleep_us(CONFIRM_DELAY_US);
		look_list(looker);
		/* A crash handler may spin, and a thread that is not stopped then shows no stack. */
		look(looker, stop);
		if (looker->ended)
			return;
		mark_confirmed(looker, ++*round);
	}
}

/* A watcher's JVM is presumed healthy, so none of its threads is stopped until a wait has lasted. */
static enum look_flags stop_if_due(struct looker *looker, int samples)
{
	bool due = !looker->history ||
	           (samples > SAMPLES_PER_WINDOW / 2 && analysis_mark_lasting(&looker->survey.analysis));
	return due ? LOOK_STOP : 0;
}

static void follow_suspects(struct looker *looker, uint64_t window_us)
{
	struct analysis *analysis = &looker->survey.analysis;
	for (int i = 1; i <= SAMPLES_PER_WINDOW && !looker->ended; i++) {
		uint64_t due = analysis->window_start_us + window_us * i / SAMPLES_PER_WINDOW,
			 now = monotonic_us();
		bool is_last = i == SAMPLES_PER_WINDOW;
		if (now > due && !is_last)
			continue;
		sleep_us(due - MIN(now, due));
		enum look_flags flags = stop_if_due(looker, i) | (is_last ? LOOK_ALL : 0);
		if (!analysis_mark_suspects(analysis) && !is_last)
			continue;
		look_list(looker);
		look(looker, flags);
	}
}

void observe_window(struct looker *looker, uint64_t window_us)
{
	struct analysis *analysis = &looker->survey.analysis;
	unsigned round = 0;
	/* A look at the nominated threads alone lacks the stacks that some waits are told by. */
	FOREACH (thread, analysis->threads)
		(*thread)->activity = (struct activity){0};
	look(looker, LOOK_ALL | stop_if_due(looker, 0));
	uint64_t start = monotonic_us() + 1;
	confirm(looker, stop_if_due(looker, 0), &round);
	if (!window_us)
		return;

	analysis->window_start_us = start;
	follow_suspects(looker, window_us);
	confirm(looker, stop_if_due(looker, SAMPLES_PER_WINDOW), &round);
	if (looker->ended)
		analysis->window_start_us = 0;
}
