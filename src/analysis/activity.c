#include "analysis/activity.h"

#include "base/text.h"
#include "base/timespan.h"

static bool same_text(const char *a, const char *b)
{
	return a == b || streq(a, b);
}

static bool same_object(const struct sample *a, const struct sample *b)
{
	return a->waits == b->waits && a->wait.kind == b->wait.kind && a->lock_identity == b->lock_identity &&
	       a->lock_epoch == b->lock_epoch &&
	       (a->lock_identity || same_text(a->wait.object, b->wait.object));
}

static bool same_owner(const struct wait *a, const struct wait *b)
{
	return a->owner_state == b->owner_state && a->owner == b->owner && a->owner_pid == b->owner_pid &&
	       same_text(a->owner_name, b->owner_name);
}

/* A loop that calls one small function is seen now inside it and now outside, and is still one place. */
static void follow_place(struct activity *activity, struct place place)
{
	if (!place.here)
		return;
	if (!activity->place.here || place.caller == activity->place.here)
		activity->place = place;
	activity->moved |= place.here != activity->place.here && place.here != activity->place.caller;
}

void activity_add(struct activity *activity, const struct sample *sample)
{
	if (activity->samples++ == 0)
		activity->first = activity->last = *sample;
	const struct sample *last = &activity->last;
	pid_t owner = sample->wait.owner;

	/* An inferred owner is unknown in a look that lacks its stack. */
	bool owner_changed = owner && activity->owner ? owner != activity->owner
	                                              : sample->wait.owner_state != OWNER_UNKNOWN &&
	                                                        last->wait.owner_state != OWNER_UNKNOWN &&
	                                                        !same_owner(&last->wait, &sample->wait);
	activity->wait_changed |= !same_object(last, sample) || owner_changed;
	activity->turn_changed |= !sample->wait_turn || sample->wait_turn != last->wait_turn;
	activity->crash_changed |= sample->crash_mark != last->crash_mark;
	activity->repeated = activity->samples > 1 && same_object(last, sample) &&
	                     same_owner(&last->wait, &sample->wait) && sample->crash_mark == last->crash_mark;
	activity->latest_cpu_ns = sample->cpu_ns - last->cpu_ns;
	activity->owner = owner ?: activity->owner;

	if (sample->has_io && !TAKE(activity->has_io, true))
		activity->io_start = sample->io_bytes;
	if (sample->has_io)
		activity->bytes_moved = sample->io_bytes - activity->io_start;
	follow_place(activity, sample->place);
	activity->last = *sample;
}

uint64_t activity_span_us(const struct activity *activity)
{
	return activity->last.time_us - activity->first.time_us;
}

uint64_t activity_runs(const struct activity *activity)
{
	return activity->last.runs - activity->first.runs;
}

static uint64_t own_runs(const struct activity *activity)
{
	uint64_t signals = activity->signal_runs, runs = activity_runs(activity);
	return runs - MIN(runs, signals ? signals + signals / 8 + 3 : 0);
}

bool activity_ran(const struct activity *activity)
{
	const unsigned profiler_percent_max = 5;
	return own_runs(activity) ||
	       (activity->signal_runs ? activity_cpu_percent(activity) > profiler_percent_max
	                              : activity->last.cpu_ns != activity->first.cpu_ns);
}

unsigned activity_cpu_percent(const struct activity *activity)
{
	uint64_t cpu_us = (activity->last.cpu_ns - activity->first.cpu_ns) / 1000;
	return MIN(100 * cpu_us / MAX(activity_span_us(activity), 1), 100);
}

bool activity_was_woken(const struct activity *activity)
{
	/* HotSpot checks after 1, 8, 64 and 512 ms and then every second, and each check may be preempted. */
	return own_runs(activity) > 5 + 2 * activity_span_us(activity) / SEC;
}

/* The kernel does not count what send and recv move, but only data ends a wait for I/O before its time. */
static bool was_served(const struct activity *activity)
{
	const struct sample *last = &activity->last;
	if (!last->waits || last->wait.kind != WAIT_IO)
		return false;
	return !last->wait.timed ||
	       (last->wait_limit_us &&
	        own_runs(activity) > 1 + 2 * activity_span_us(activity) / last->wait_limit_us);
}

enum progress activity_progress(const struct activity *activity, const struct thread_age *age,
                                uint64_t recent_us)
{
	bool ran = activity_ran(activity);
	bool ran_before = age && (activity->signal_runs ? MIN(age->still_us, age->quiet_us)
	                                                : age->asleep_us) < recent_us;
	if (!ran && !ran_before)
		return PROGRESS_NONE;

	bool moved_before = age && (age->quiet_us < recent_us || (!ran && age->still_us < recent_us));
	return activity->bytes_moved || activity->moved || was_served(activity) || moved_before
	               ? PROGRESS_WORKING
	               : PROGRESS_SPINNING;
}
