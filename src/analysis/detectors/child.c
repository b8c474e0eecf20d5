/* A thread that waits for a child process, which is blocked on a pipe that only the JVM could serve. */
#include "analysis/detectors/each.h"
#include "analysis/fingerprint.h"
#include "analysis/words.h"
#include "base/hash.h"

/* For its end, or on a pipe to it. */
static bool waits_for_child(const struct waiters *waiters, const struct observed *waiter)
{
	const struct wait *wait = waiter->thread->wait;
	return wait && wait->owner_state == OWNER_PROCESS &&
	       (wait->kind == WAIT_CHILD || wait->kind == WAIT_IO) && !waiter->held &&
	       !rules_ignore(waiters->analysis->rules, waiter->thread);
}

static const struct sign *blockage_of(const struct observed *waiter)
{
	const struct sign *sign = &waiter->activity.last.sign;
	return sign->kind == SIGN_BLOCKED_CHILD ? sign : NULL;
}

/* For how long a watcher has found the child so. No thread of the JVM stirs when a child blocks, so one that
 * is not blocked is noted too: that brings the watcher back. */
static uint64_t note_standstill(const struct waiters *waiters, const struct observed *waiter)
{
	const struct sign *blockage = blockage_of(waiter);
	pid_t tid = waiter->thread->tid;
	return standstill_note(waiters->analysis->standstills,
	                       hash_string(hash_number(HASH_START, tid), "child"),
	                       blockage ? blockage->mark : 0, tid);
}

static bool suspects(const struct waiters *waiters, size_t index)
{
	const struct observed *waiter = waiters->threads[index];
	if (!waits_for_child(waiters, waiter))
		return false;
	uint64_t age_us = note_standstill(waiters, waiter);
	return blockage_of(waiter) && age_us >= waiters->analysis->threshold_us;
}

static bool has_lasted(const struct waiters *waiters, size_t index)
{
	const struct activity *activity = &waiters->threads[index]->activity;
	return suspects(waiters, index) && activity->sign_samples > 1 &&
	       activity->sign_start_us < waiters->analysis->window_start_us;
}

static const char *summarise(struct arena *arena, const struct cause *cause)
{
	const struct observed *waiter = cause->threads.items[0];
	const struct wait *wait = waiter->thread->wait;
	return arena_printf(arena, "%s %s for %s (%d), %s. It has not run for %s",
	                    word_threads(arena, &cause->threads, 2), word_waits(cause->threads.count),
	                    wait->owner_name ?: "a child", wait->owner_pid, blockage_of(waiter)->text,
	                    word_span(arena, cause->duration_us));
}

static void blame(struct conclusion *conclusion, struct cause *cause, size_t index)
{
	const struct observed *waiter = conclusion->waiters.threads[index];
	const struct activity *activity = &waiter->activity;
	uint64_t still_us = activity->last.time_us - activity->sign_start_us;
	cause->duration_us =
		MAX(cause->duration_us, still_us + note_standstill(&conclusion->waiters, waiter));
	cause->progress = PROGRESS_NONE;
	cause->fingerprint = fingerprint_wait(waiter->thread);
	conclusion_blame(conclusion, cause, index);
}

/* Threads that wait in one place are one cause, whichever children they wait for. */
static void find_among(struct conclusion *conclusion, enum wait_kind kind, struct map *cause_of_child)
{
	const struct waiters *waiters = &conclusion->waiters;
	for (size_t i = 0; i < waiters->count; i++) {
		const struct thread *thread = waiters->threads[i]->thread;
		if (conclusion->cause_of[i] || !has_lasted(waiters, i) || thread->wait->kind != kind)
			continue;
		struct cause *cause = map_get(cause_of_child, thread->wait->owner_pid);
		if (cause) {
			conclusion_add_blocked(conclusion, cause, i);
			continue;
		}
		cause = conclusion_cause_for(conclusion, fingerprint_wait(thread));
		map_put(cause_of_child, thread->wait->owner_pid, cause);
		blame(conclusion, cause, i);
	}
}

/* One who waits for the child's end is blamed before those who only read its other pipe. */
static void find(struct conclusion *conclusion)
{
	_cleanup_(map_done) struct map cause_of_child = {0};
	find_among(conclusion, WAIT_CHILD, &cause_of_child);
	find_among(conclusion, WAIT_IO, &cause_of_child);
}

const struct detector child_detector = {
	.name = "child",
	.kind = FINDING_STALL,
	.cause = CAUSE_CHILD_BLOCKED,
	.suspects = suspects,
	.has_lasted = has_lasted,
	.find = find,
	.summarise = summarise,
};
