#include "daemon/watch/surveys.h"

/* Surveys are spaced so that they take about one part in this many of a CPU, up to the longest period. */
#define REST_PER_COST 3000
#define PERIOD_THRESHOLDS_MAX 4

void surveys_done(struct surveys *surveys)
{
	free(surveys->standstills.items);
	*surveys = (struct surveys){0};
}

static bool any_thread_moved(const struct surveys *surveys, const struct tracker *tracker)
{
	FOREACH (thread, tracker->threads)
		if (thread->still_since > surveys->last_at || thread->running_samples)
			return true;
	return tracker->thread_ended_at > surveys->last_at;
}

bool survey_is_due(const struct surveys *surveys, const struct tracker *tracker)
{
	uint64_t threshold = tracker->threshold_us, rested = tracker->now - surveys->last_at;
	FOREACH (standstill, surveys->standstills)
		if (standstill->age_us < threshold && standstill->age_us + rested >= threshold)
			return true;
	if (rested < threshold ||
	    rested < MIN(REST_PER_COST * surveys->cost_us, PERIOD_THRESHOLDS_MAX * threshold))
		return false;
	return surveys->are_needed || surveys->standstills.count || any_thread_moved(surveys, tracker);
}

void surveys_add_to_history(const struct surveys *surveys, const struct tracker *tracker,
                            struct inspect_history *history)
{
	_cleanup_(tid_set_done) struct tid_set asked_for = {0};
	FOREACH (standstill, surveys->standstills) {
		struct standstill *earlier;
		MAP_RECALL(&history->standstills.earlier, standstill->key, earlier);
		*earlier = *standstill;
		earlier->age_us += tracker->now - surveys->last_at;
		tid_set_add(&asked_for, standstill->tid);
		history->standstills.missing += standstill->grace > 0;
	}
	FOREACH (age, history->threads)
		age->surveyed =
			age->asleep_us < tracker->now - surveys->last_at || tid_set_has(&asked_for, age->tid);
}

void surveys_update(struct surveys *surveys, const struct tracker *tracker, const struct digest *digest)
{
	_cleanup_(vector_done) struct standstill_vector earlier =
		TAKE(surveys->standstills, (struct standstill_vector){0});
	_cleanup_(map_done) struct map noted = {0};
	FOREACH (standstill, digest->standstills) {
		VECTOR_ADD(&surveys->standstills, *standstill);
		map_put(&noted, standstill->key, surveys);
	}
	FOREACH (missed, earlier) {
		if (!missed->grace || map_get(&noted, missed->key))
			continue;
		missed->grace--;
		missed->age_us += tracker->nominated_at - surveys->last_at;
		VECTOR_ADD(&surveys->standstills, *missed);
	}
	surveys->last_at = tracker->nominated_at;
	surveys->cost_us = digest->cpu_us;
	surveys->are_needed = digest->needs_surveys;
}

void surveys_restart(struct surveys *surveys, const struct tracker *tracker)
{
	surveys->standstills.count = 0;
	surveys->last_at = tracker->now;
	surveys->are_needed = true;
}
