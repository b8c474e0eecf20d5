#include "daemon/inspect/schedule.h"

/* They mostly sleep through their window, and a few may be stuck behind a target until their deadline. */
#define INSPECTORS_MAX 8
/* In a large pool some thread comes of age in every pass. Those can share an inspection. */
#define FRUITLESS_INSPECTIONS_PER_THRESHOLD 3
/* After a first failure. Each further one doubles the wait. */
#define RETRIES_PER_THRESHOLD 4

static bool needs_inspection(const struct watch *watch)
{
	const struct tracker *tracker = &watch->tracker;
	if (watch->pause || watch->action.signalled || watch->inspector.worker)
		return false;
	if (tracker->now < watch->schedule.not_before)
		return false;
	return tracker_has_suspect(tracker) || survey_is_due(&watch->surveys, tracker) ||
	       hangs_need_look(&watch->hangs, tracker, &watch->settings);
}

bool schedule_consider(struct watch *watch)
{
	if (!needs_inspection(watch)) {
		schedule_withdraw(watch);
		return false;
	}
	if (!watch->schedule.waiting_since)
		watch->schedule.waiting_since = monotonic_us();
	return true;
}

void schedule_withdraw(struct watch *watch)
{
	watch->schedule.waiting_since = 0;
}

struct watch *schedule_take_next(const struct watch_list *watches)
{
	struct watch *next = NULL;
	unsigned inspectors = 0;
	FOREACH (watch, *watches) {
		uint64_t since = (*watch)->schedule.waiting_since;
		if (since && (!next || since < next->schedule.waiting_since))
			next = *watch;
		if ((*watch)->inspector.worker)
			inspectors++;
	}
	if (!next || inspectors >= INSPECTORS_MAX)
		return NULL;
	schedule_withdraw(next);
	return next;
}

void schedule_after_success(struct watch *watch, bool found_new_hang)
{
	const struct tracker *tracker = &watch->tracker;
	uint64_t rest = tracker->threshold_us / FRUITLESS_INSPECTIONS_PER_THRESHOLD;
	watch->schedule.not_before = found_new_hang ? 0 : tracker->nominated_at + rest;
	watch->schedule.failures = 0;
}

void schedule_after_failure(struct watch *watch)
{
	uint64_t rest = tracker_backoff(&watch->tracker, watch->schedule.failures++) / RETRIES_PER_THRESHOLD;
	watch->schedule.not_before = watch->tracker.now + rest;
}
