/* The waits of one round held at one instant if each thread slept from its copy until every owner was read.
 * A thread that is ready to run can move, however long it has stood still. */
#include "inspect/confirm.h"
#include "analysis/focus.h"
#include "inspect/follow.h"

#define ROUNDS_MAX 5
#define ROUND_DELAY_US (20 * MSEC)
/* Collectors and runtimes take faults on purpose. A handler that has slept for this long, or has had this
 * much of a CPU in that time, is not about to return. */
#define HANDLER_TIME_US (500 * MSEC)
#define HANDLER_CPU_US (50 * MSEC)
/* A thread that spins cannot be seen to sleep. Its wait holds if its lock has not changed for this long. */
#define POLLING_TIME_US (400 * MSEC)
/* With this much of a CPU, a thread whose wait had ended would have left it. */
#define LEAVING_CPU_NS 200000
/* Where runs are not counted, a thread may have run unseen in any round. Its wait must then be the same in
 * this many looks, and in all. */
#define UNCOUNTED_LOOKS (ROUNDS_MAX + 1)

struct round {
	struct looker *looker;
	struct map asleep;    /* from a tid to its activity, for those that slept through the look */
	struct tid_set moved; /* as from follow_recheck */
};

/* No timeout or interrupt ends this wait, though HotSpot wakes the thread now and then to check. */
static bool stays_outside_monitor(const struct round *round, const struct inspected *thread)
{
	return thread->thread.waits && wait_has(&thread->thread.wait, TRAIT_RECHECKS) &&
	       thread->thread.java.vm_state == VM_THREAD_BLOCKED &&
	       !thread->observed.activity.latest_cpu_ns && !look_has_run(round->looker, thread);
}

/* Since JDK 25 a collection naps until the critical regions end, so often that on a slow machine with one CPU
 * it is ready to run whenever jhang looks. */
static bool naps_in_vain(const struct activity *activity)
{
	return activity->last.wait.kind == WAIT_JNI_CRITICAL && activity->latest_cpu_ns >= LEAVING_CPU_NS;
}

static bool wait_holds(const struct round *round, const struct inspected *thread)
{
	const struct sample *last = &thread->observed.activity.last;
	if (inspected_is_in(thread, &round->moved))
		return false;
	if (map_get(&round->asleep, thread->thread.model.tid) || stays_outside_monitor(round, thread))
		return true;
	if (activity_only_polls(&thread->observed.activity) &&
	    activity_span_us(&thread->observed.activity) >= POLLING_TIME_US &&
	    !activity_is_starved(&thread->observed.activity))
		return true;
	/* A thread that polls has always run. Its wait holds if its owner slept through this look and the
	 * last. */
	const struct activity *owner = map_get(&round->asleep, last->wait.owner);
	return (!last->runnable || naps_in_vain(&thread->observed.activity)) && owner &&
	       !owner->latest_cpu_ns;
}

/* Such a thread may hold the lock that a handler sleeps on. A round samples only its focus, so the kernel is
 * asked about the rest. */
static bool any_thread_is_starved(const struct looker *looker)
{
	int proc_fd = looker->live->target.proc_fd;
	FOREACH_INSPECTED (thread, &looker->inspection) {
		const struct sample *first = &thread->observed.activity.first;
		pid_t tid = thread->thread.model.tid;
		struct task_stat stat;
		struct task_schedstat now;
		if (!first->runnable || task_read_stat(proc_fd, tid, &stat) < 0 || stat.state != 'R' ||
		    task_read_schedstat(proc_fd, tid, &now) < 0)
			continue;
		uint64_t cpu_us = (now.cpu_ns - first->cpu_ns) / 1000;
		if (100 * cpu_us < STARVED_PERCENT * (monotonic_us() - first->time_us))
			return true;
	}
	return false;
}

static bool stays_in_handler(const struct round *round, const struct inspected *thread)
{
	const struct activity *activity = &thread->observed.activity;
	if (thread->observed.held || activity->last.time_us - activity->crash_start_us < HANDLER_TIME_US)
		return false;
	if ((activity->last.cpu_ns - activity->crash_start_cpu_ns) / 1000 >= HANDLER_CPU_US)
		return true;
	return !activity->last.runnable && !any_thread_is_starved(round->looker);
}

static bool bears_out(const struct round *round, const struct inspected *thread)
{
	const struct activity *activity = &thread->observed.activity;
	if (!activity->repeated)
		return false;
	if (!thread->thread.unmounted && !activity->last.runs &&
	    (activity->samples < UNCOUNTED_LOOKS || activity->wait_changed))
		return false;
	if (!thread->observed.crash)
		return wait_holds(round, thread);
	return !activity->last.handler_may_return || stays_in_handler(round, thread);
}

static void confirm_round(struct looker *looker, const struct tid_set *focus, unsigned number)
{
	struct round round = {looker};
	struct inspection *inspection = &looker->inspection;
	follow_recheck(inspection, focus, &round.moved);
	FOREACH_WITH_UNMOUNTED (thread, inspection) {
		if (!inspected_is_in(thread, focus))
			continue;
		if (thread->thread.unmounted ? !inspected_is_in(thread, &round.moved)
		                             : look_still_sleeps(looker, thread))
			map_put(&round.asleep, thread->thread.model.tid, &thread->observed.activity);
	}
	FOREACH_WITH_UNMOUNTED (thread, inspection)
		if (inspected_is_in(thread, focus) && bears_out(&round, thread))
			thread->observed.confirmation = number;
	follow_note_ages(inspection);
	map_done(&round.asleep);
	tid_set_done(&round.moved);
}

static uint64_t delay_before_round(const struct inspection *inspection, const struct tid_set *focus)
{
	FOREACH_INSPECTED (thread, inspection)
		if (inspected_is_in(thread, focus) && thread->observed.activity.last.handler_may_return)
			return HANDLER_TIME_US / (ROUNDS_MAX - 1);
	return ROUND_DELAY_US;
}

void confirm_grave(struct looker *looker, enum look_flags flags, unsigned *round)
{
	for (int i = 0; i < ROUNDS_MAX; i++) {
		_cleanup_(tid_set_done) struct tid_set focus =
			focus_on_unconfirmed(&looker->inspection.analysis);
		if (!focus.count)
			return;
		sleep_us(delay_before_round(&looker->inspection, &focus));
		look_list(looker);
		look(looker, &focus, flags);
		if (looker->ended)
			return;
		confirm_round(looker, &focus, ++*round);
	}
}
