#include "daemon/watch/tracker.h"

#include "arch/syscalls.h"
#include "base/hash.h"
#include "daemon/common/timer.h"

/* However it was judged, a still thread is looked at again after this many thresholds. */
#define SWEEP_THRESHOLDS 60

/* Shares of a CPU, in percent. A thread that only naps and checks, even every millisecond, stays below both.
 */
#define WORKING_SHARE 25
#define RUNNING_SHARE 5

/* A thread that never sleeps may be in a spin lock, so running counts as one place. Real sites are odd. */
#define SITE_RUNNING 2

void tracker_advance(struct tracker *tracker, uint64_t real_now, uint64_t interval_us)
{
	tracker->step = tracker->now ? real_now - tracker->passed_at : interval_us;
	tracker->passed_at = real_now;
	tracker->now += tracker->step > interval_us + interval_us / 2 ? interval_us : MAX(tracker->step, 1);
}

void tracker_restart_ages(struct tracker *tracker)
{
	FOREACH (thread, tracker->threads)
		thread->still_since = thread->ran_at = thread->io_at = tracker->now;
}

void tracker_forget_judgements(struct tracker *tracker)
{
	FOREACH (thread, tracker->threads) {
		memset(thread->idle_sites, 0, sizeof(thread->idle_sites));
		thread->judged_at = 0;
		thread->nominated = false;
	}
}

static int compare_tid(const void *key, const void *element)
{
	return COMPARE(*(const pid_t *)key, ((const struct tracked_thread *)element)->tid);
}

struct tracked_thread *tracker_find(const struct tracker *tracker, pid_t tid)
{
	if (!tracker->threads.count)
		return NULL;
	return bsearch(&tid, tracker->threads.items, tracker->threads.count, sizeof(struct tracked_thread),
	               compare_tid);
}

bool tracker_needs_look(const struct tracked_thread *thread, const struct task_schedstat *counters)
{
	return !thread->site || !counters->runs || thread->running_samples ||
	       task_ran_between(&thread->counters, counters);
}

static bool has_lasted(const struct tracker *tracker, uint64_t since)
{
	return tracker->now - since >= tracker->threshold_us;
}

static void move(const struct tracker *tracker, struct tracked_thread *thread, uint64_t site)
{
	thread->site = site;
	thread->still_since = tracker->now;
	thread->recheck_at = thread->rechecks = thread->hang = 0;
	thread->nominated = false;
}

void tracker_observe(struct tracker *tracker, struct tracked_thread *thread,
                     const struct task_schedstat *counters, const struct task_syscall *call)
{
	uint64_t share = (counters->cpu_ns - thread->counters.cpu_ns) / 10 / MAX(tracker->step, 1);
	thread->counters = *counters;
	thread->ran_at = tracker->now;

	if (call->number == SYSCALL_RUNNING) {
		/* On a busy machine, a thread that woke only to check is often seen waiting for a CPU. */
		thread->running_samples += thread->running_samples < UINT8_MAX;
		bool works = !thread->site ||
		             share >= (thread->running_samples > 1 ? RUNNING_SHARE : WORKING_SHARE);
		if (works && thread->site != SITE_RUNNING) {
			move(tracker, thread, SITE_RUNNING);
			thread->open_ended = true;
		}
		return;
	}
	thread->running_samples = 0;
	/* A stop turns a call into restart_syscall, in the same place. */
	if (syscall_traits(call->number)->role != SYSCALL_RESTART)
		thread->call = call->number;
	/* pc does not imply the call: since glibc 2.41, all that can be cancelled share one. */
	uint64_t site =
		hash_number(hash_number(hash_number(HASH_START, call->sp), call->pc), thread->call) | 1;
	if (site != thread->site || call->arguments[0] != thread->object || share >= WORKING_SHARE)
		move(tracker, thread, site);
	thread->object = call->arguments[0];
	thread->open_ended = syscall_is_open_ended(call->number, call->arguments);
	/* It has run, or may have, and nothing says that it is back in the wait that was judged. */
	if (call->number == SYSCALL_UNTOLD && has_lasted(tracker, thread->judged_at)) {
		thread->open_ended = true;
		thread->judged_at = 0;
	}
}

bool tracker_needs_state(struct tracker *tracker, struct tracked_thread *thread)
{
	if (!has_lasted(tracker, thread->ran_at) || thread->state_read_at > thread->ran_at)
		return false;
	thread->state_read_at = tracker->now;
	return true;
}

static bool is_at_idle_site(const struct tracked_thread *thread)
{
	for (size_t i = 0; i < ELEMENTS(thread->idle_sites); i++)
		if (thread->idle_sites[i] == thread->site)
			return true;
	return false;
}

static bool sweep_is_due(const struct tracker *tracker)
{
	return tracker->now - tracker->swept_at >= SWEEP_THRESHOLDS * tracker->threshold_us;
}

static bool is_suspect(const struct tracker *tracker, const struct tracked_thread *thread)
{
	if (!thread->site || !has_lasted(tracker, thread->still_since))
		return false;
	if (sweep_is_due(tracker))
		return true;
	if (thread->hang)
		return false;
	if (thread->recheck_at && tracker->now >= thread->recheck_at)
		return true;
	if (thread->judged_at <= thread->still_since)
		return thread->open_ended || !is_at_idle_site(thread);
	return thread->open_ended && thread->ran_at > thread->judged_at &&
	       has_lasted(tracker, thread->ran_at);
}

bool tracker_has_suspect(const struct tracker *tracker)
{
	FOREACH (thread, tracker->threads)
		if (is_suspect(tracker, thread))
			return true;
	return false;
}

void tracker_nominate(struct tracker *tracker)
{
	FOREACH (thread, tracker->threads)
		thread->nominated = thread->hang || is_suspect(tracker, thread);
	tracker->nominated_at = tracker->now;
}

/* All sleeps look alike where the kernel does not tell them apart, so no more is claimed than a finding
 * needs. */
static uint64_t time_still(const struct tracker *tracker, const struct tracked_thread *thread)
{
	uint64_t time = tracker->now - thread->still_since;
	bool is_untold = thread->call == SYSCALL_UNTOLD && thread->site != SITE_RUNNING;
	return is_untold ? MIN(time, tracker->threshold_us) : time;
}

void tracker_history(const struct tracker *tracker, struct inspect_history *ret)
{
	*ret = (struct inspect_history){.threshold_us = tracker->threshold_us};
	FOREACH (thread, tracker->threads)
		VECTOR_ADD(&ret->threads, (struct thread_age){
						  .tid = thread->tid,
						  .still_us = time_still(tracker, thread),
						  .asleep_us = tracker->now - thread->ran_at,
						  .quiet_us = tracker->now - thread->io_at,
						  .nominated = thread->nominated,
						  .reported = thread->hang,
						  .sleeps = thread->site && thread->site != SITE_RUNNING,
					  });
}

uint64_t tracker_backoff(const struct tracker *tracker, unsigned tries)
{
	return timer_backoff(tracker->threshold_us, tries, SWEEP_THRESHOLDS * tracker->threshold_us);
}

static void remember_site(struct tracked_thread *thread, bool idle)
{
	uint64_t *sites = thread->idle_sites;
	if (idle && !is_at_idle_site(thread)) {
		memmove(sites + 1, sites, sizeof(thread->idle_sites) - sizeof(*sites));
		sites[0] = thread->site;
	}
	for (size_t i = 0; !idle && i < ELEMENTS(thread->idle_sites); i++)
		if (sites[i] == thread->site)
			sites[i] = 0;
}

void tracker_judge(struct tracker *tracker, const struct tid_list *undecided)
{
	if (tracker->nominated_at - tracker->swept_at >= SWEEP_THRESHOLDS * tracker->threshold_us)
		tracker->swept_at = tracker->nominated_at;

	FOREACH (thread, tracker->threads)
		if (thread->nominated)
			thread->recheck_at = 0;
	FOREACH (tid, *undecided) {
		struct tracked_thread *thread = tracker_find(tracker, *tid);
		/* One that is not yet a threshold old has its turn to come. */
		if (!thread || thread->recheck_at || !has_lasted(tracker, thread->still_since))
			continue;
		thread->recheck_at = tracker->nominated_at + tracker_backoff(tracker, thread->rechecks);
		thread->rechecks += thread->rechecks < UINT8_MAX;
	}
	FOREACH (thread, tracker->threads) {
		if (thread->nominated || thread->hang || thread->recheck_at)
			remember_site(thread, !thread->hang && !thread->recheck_at);
		if (TAKE(thread->nominated, false))
			thread->judged_at = tracker->nominated_at;
	}
}
