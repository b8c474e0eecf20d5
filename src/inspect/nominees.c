#include "inspect/nominees.h"

#include "analysis/focus.h"
#include "inspect/holders.h"
#include "locks/hotspot/exit.h"
#include "locks/spin.h"

#define CHAIN_LOOKS_MAX 16
#define SPIN_CHECK_US (20 * MSEC)

static struct tid_set nominees(const struct inspection *inspection)
{
	struct tid_set tids = {0};
	FOREACH_INSPECTED (thread, inspection)
		if (inspected_is_nominated(thread))
			tid_set_add(&tids, thread->thread.model.tid);
	return tids;
}

static struct tid_set unseen_owners(const struct inspection *inspection)
{
	_cleanup_(tid_set_done) struct tid_set owners = {0};
	FOREACH_INSPECTED (thread, inspection)
		if (thread->thread.waits)
			tid_set_add(&owners, thread->thread.wait.owner);

	struct tid_set unseen = {0};
	FOREACH_INSPECTED (thread, inspection)
		if (!thread->taken_at && inspected_is_in(thread, &owners))
			tid_set_add(&unseen, thread->thread.model.tid);
	return unseen;
}

static bool seems_to_spin(struct snapshot *snapshot, const struct snapshot_thread *thread)
{
	uint64_t mark = spin_stack_mark(snapshot, thread);
	if (!mark)
		return false;
	sleep_us(SPIN_CHECK_US);
	return spin_stack_mark(snapshot, thread) == mark;
}

static bool find_spinners(struct looker *looker)
{
	bool any = false;
	FOREACH_INSPECTED (thread, &looker->inspection)
		if (thread->thread.state == 'R' && inspected_is_nominated(thread) &&
		    (looker->may_sample || looker->may_stop))
			any |= thread->may_spin =
				seems_to_spin(&looker->inspection.snapshot, &thread->thread);
	return any;
}

static struct tid_set follow_nominees(struct looker *looker)
{
	struct inspection *inspection = &looker->inspection;
	struct tid_set focus = nominees(inspection);
	for (int looks = 0; looks < CHAIN_LOOKS_MAX; looks++) {
		look(looker, &focus, 0);
		if (looks == 0 && find_spinners(looker))
			break;
		tid_set_done(&focus);
		focus = focus_on_suspects(&inspection->analysis);
		holders_add_nominated_waiters(inspection, &focus);
		if (focus.count)
			break;
		tid_set_done(&focus);
		focus = unseen_owners(inspection);
		if (!focus.count)
			break;
	}
	return focus;
}

/* Only its registers show whether a thread that has long been running is in a loop with no exit, spins on a
 * lock or waits for a GPU. */
static void mark_long_runners(struct looker *looker)
{
	FOREACH_INSPECTED (thread, &looker->inspection) {
		const struct thread_age *age = thread->observed.age;
		thread->may_loop = age && !age->sleeps && age->still_us >= looker->history->threshold_us;
	}
}

/* It does not stir when the thread that it waits for ends. */
static void add_exit_waiter(struct snapshot *snapshot, struct tid_set *tids)
{
	_cleanup_(wait_context_done) struct wait_context context;
	wait_context_init(&context, snapshot, monotonic_us());
	const struct snapshot_thread *waiter = snapshot_find(snapshot, find_blocked_exit(&context).waiter);
	if (waiter)
		tid_set_add(tids, waiter->model.tid);
}

static struct tid_set survey(struct looker *looker)
{
	_cleanup_(tid_set_done) struct tid_set unseen = {0};
	FOREACH_INSPECTED (thread, &looker->inspection)
		if (!thread->taken_at && (!thread->observed.age || thread->observed.age->surveyed))
			tid_set_add(&unseen, thread->thread.model.tid);
	if (looker->inspection.snapshot.vm)
		add_exit_waiter(&looker->inspection.snapshot, &unseen);
	look(looker, &unseen, LOOK_VIRTUAL);
	return focus_after_survey(&looker->inspection.analysis);
}

struct tid_set look_at_nominees(struct looker *looker)
{
	mark_long_runners(looker);
	struct tid_set focus = follow_nominees(looker);
	if (focus.count)
		return focus;
	tid_set_done(&focus);
	return survey(looker);
}
