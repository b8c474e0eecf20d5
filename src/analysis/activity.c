#include "analysis/activity.h"

#include "base/text.h"
#include "base/timespan.h"

static bool same_object(const struct sample *a, const struct sample *b)
{
	return a->waits == b->waits && a->wait.kind == b->wait.kind && a->lock_identity == b->lock_identity &&
	       a->lock_epoch == b->lock_epoch && a->exits == b->exits &&
	       (a->lock_identity || same_text(a->wait.object, b->wait.object));
}

static bool same_owner(const struct wait *a, const struct wait *b)
{
	return a->owner_state == b->owner_state && a->owner == b->owner && a->owner_pid == b->owner_pid &&
	       same_text(a->owner_name, b->owner_name);
}

/* A loop can fault again with equal registers, but then its variables have moved on. Those of a thread that
 * has not run were changed by another. */
static bool same_crash(const struct sample *a, const struct sample *b)
{
	return a->crash_mark == b->crash_mark &&
	       (a->crash_locals == b->crash_locals || a->cpu_ns == b->cpu_ns);
}

/* All that a grave verdict rests on. What was confirmed of a timed wait says nothing of an untimed one. */
static bool same_evidence(const struct sample *a, const struct sample *b)
{
	return same_object(a, b) && same_owner(&a->wait, &b->wait) && a->wait.timed == b->wait.timed &&
	       same_crash(a, b);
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

/* An inferred owner is unknown in a look that lacks its stack, which is no change. */
static bool owner_has_changed(const struct activity *activity, const struct wait *now)
{
	const struct wait *last = &activity->last.wait;
	/* Readers come and go while a writer sleeps on. */
	if (now->owner_is_deduced && !wait_has(now, TRAIT_POLLS))
		return false;
	if (now->owner && activity->owner)
		return now->owner != activity->owner;
	return now->owner_state != OWNER_UNKNOWN && last->owner_state != OWNER_UNKNOWN &&
	       !same_owner(last, now);
}

/* The kernel adds a wait for a CPU only when it ends, so one that goes on is timed here. */
static uint64_t time_queued(const struct sample *last, const struct sample *now)
{
	uint64_t gap_us = now->time_us - last->time_us, cpu_us = (now->cpu_ns - last->cpu_ns) / 1000;
	if (last->runnable && now->runnable && now->runs == last->runs)
		return gap_us - MIN(gap_us, cpu_us);
	return MIN(gap_us, (now->queued_ns - last->queued_ns) / 1000);
}

/* A look at a thread that gave no stack, or that the JVM had paused, says nothing of what it computes. */
static bool hides_sign(const struct sample *sample)
{
	if (sample->waits)
		return sample->wait.kind == WAIT_SAFEPOINT;
	return sample->runnable && !sample->frame_count;
}

/* Returns the sign that it is taken to have now. */
static struct sign follow_sign(struct activity *activity, const struct sample *sample)
{
	const struct sign *last = &activity->last.sign;
	if (!sample->sign.kind && last->kind != SIGN_BLOCKED_CHILD && hides_sign(sample))
		return *last;
	if (activity->samples == 1 || last->kind != sample->sign.kind || last->mark != sample->sign.mark) {
		activity->sign_samples = 0;
		activity->sign_start_us = sample->time_us;
	}
	activity->sign_samples += sample->sign.kind != SIGN_NONE;
	return sample->sign;
}

static void follow_spin(struct activity *activity, const struct sample *sample)
{
	if (sample->waits && sample->wait.kind == WAIT_SPIN)
		activity->spin_lock = sample->lock_identity;
	else
		activity->left_spin |= sample->waits || sample->frame_count;
	activity->left_spin |= sample->exits != activity->first.exits;
}

static size_t count_shared_calls(const struct sample *a, const struct sample *b)
{
	size_t count = 0;
	while (count < MIN(a->frame_count, b->frame_count) &&
	       same_text(a->frames[a->frame_count - count - 1]->function,
	                 b->frames[b->frame_count - count - 1]->function))
		count++;
	return count;
}

void activity_add(struct activity *activity, const struct sample *sample)
{
	if (activity->samples++ == 0)
		activity->first = activity->last = *sample;
	const struct sample *last = &activity->last;
	pid_t owner = sample->wait.owner;

	activity->wait_changed |= !same_object(last, sample) || owner_has_changed(activity, &sample->wait);
	activity->turn_changed |= !sample->wait_turn || sample->wait_turn != last->wait_turn;
	activity->crash_changed |= !same_crash(last, sample);
	activity->repeated = activity->samples > 1 && same_evidence(last, sample);
	activity->latest_cpu_ns = sample->cpu_ns - last->cpu_ns;
	activity->owner = owner ?: activity->owner;
	activity->runnable_samples += sample->runnable;
	activity->denied_cpu =
		activity->samples > 1 && last->runnable && sample->runnable && !activity->latest_cpu_ns;
	activity->queued_us += time_queued(last, sample);
	if (activity->samples == 1 || !same_crash(last, sample)) {
		activity->crash_start_us = sample->time_us;
		activity->crash_start_cpu_ns = sample->cpu_ns;
	}

	if (sample->has_io && !TAKE(activity->has_io, true))
		activity->io_start = sample->io_bytes;
	if (sample->has_io)
		activity->bytes_moved = sample->io_bytes - activity->io_start;
	follow_place(activity, sample->place);
	follow_spin(activity, sample);
	struct sign sign = follow_sign(activity, sample);
	size_t shared_calls = count_shared_calls(last, sample);
	activity->lasting_calls =
		activity->samples == 1 ? shared_calls : MIN(activity->lasting_calls, shared_calls);
	activity->last = *sample;
	activity->last.sign = sign;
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

static bool is_denied_cpu(const struct activity *activity)
{
	/* Its longest wait may be the one that goes on, and that the kernel has yet to count. */
	if (activity->samples > 1 && activity->last.awaited_in_vain)
		return activity_cpu_percent(activity) < STARVED_PERCENT;
	return activity->denied_cpu && !activity_ran(activity);
}

/* A look waits for a starved thread to get a CPU, so a window may hold just two samples of it. */
static bool was_mostly_seen_ready(const struct activity *activity)
{
	return activity->samples > 1 && 2 * activity->runnable_samples > activity->samples;
}

static uint64_t queued_percent(const struct activity *activity)
{
	return 100 * activity->queued_us / MAX(activity_span_us(activity), 1);
}

bool activity_is_starved(const struct activity *activity)
{
	/* One that naps between its turns is seldom seen ready, since a look tries to catch it asleep. */
	const unsigned queued_percent_min = 66;
	if (is_denied_cpu(activity))
		return true;
	return activity_cpu_percent(activity) < STARVED_PERCENT &&
	       (was_mostly_seen_ready(activity) || queued_percent(activity) >= queued_percent_min);
}

bool activity_is_surely_starved(const struct activity *activity)
{
	/* This leaves room for a last wait that the kernel has not yet added. */
	const unsigned queued_percent_min = 33;
	const uint64_t long_wait_us = 50 * MSEC;
	if (is_denied_cpu(activity))
		return true;
	if (activity_cpu_percent(activity) >= STARVED_PERCENT ||
	    queued_percent(activity) < queued_percent_min)
		return false;
	return was_mostly_seen_ready(activity) ||
	       activity->queued_us >= long_wait_us * activity_runs(activity);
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
	if (!last->waits || !wait_has(&last->wait, TRAIT_ENDS_WITH_DATA))
		return false;
	return !last->wait.timed ||
	       (last->wait_limit_us &&
	        own_runs(activity) > 1 + 2 * activity_span_us(activity) / last->wait_limit_us);
}

bool activity_only_polls(const struct activity *activity)
{
	const struct sample *last = &activity->last;
	return last->waits && wait_has(&last->wait, TRAIT_POLLS) && last->lock_epoch &&
	       !activity->wait_changed && !last->wait.may_have_returned;
}

bool activity_only_waits(const struct activity *activity)
{
	const struct sample *last = &activity->last;
	if (!last->waits || activity->wait_changed)
		return false;
	if (!activity_ran(activity) || activity_only_polls(activity))
		return true;
	/* A loop that sleeps and retries stays well below 1% of a CPU. */
	return (last->wait.timed || wait_has(&last->wait, TRAIT_RECHECKS)) && !activity->bytes_moved &&
	       !was_served(activity) && activity_cpu_percent(activity) == 0;
}

bool activity_is_busy(const struct activity *activity)
{
	/* The kernel has yet to count a wait for a CPU that goes on. */
	unsigned wanted_percent_min = activity->runnable_samples == activity->samples ? 60 : 80;
	unsigned used = activity_cpu_percent(activity);
	return used >= STARVED_PERCENT && used + queued_percent(activity) >= wanted_percent_min;
}

enum progress activity_progress(const struct activity *activity, const struct thread_age *age,
                                uint64_t recent_us)
{
	bool ran = activity_ran(activity);
	bool ran_before = age && (activity->signal_runs ? MIN(age->still_us, age->quiet_us)
	                                                : age->asleep_us) < recent_us;
	bool moved_before = age && (age->quiet_us < recent_us || (!ran && age->still_us < recent_us));
	/* Only a call that has lasted shows that a driver spins in vain, and that is a finding of its own. */
	if (ran && activity->last.waits && wait_has(&activity->last.wait, TRAIT_AWAITS_DEVICE))
		return PROGRESS_WORKING;
	if ((ran || ran_before) && !activity_only_polls(activity) &&
	    (activity->bytes_moved || activity->moved || was_served(activity) || moved_before))
		return PROGRESS_WORKING;
	if (activity_is_starved(activity))
		return PROGRESS_STARVED;
	return ran || ran_before ? PROGRESS_SPINNING : PROGRESS_NONE;
}
