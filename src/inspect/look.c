#include "inspect/look.h"

#include "base/errand.h"
#include "base/text.h"
#include "capture/copier.h"
#include "capture/kernel.h"
#include "inspect/follow.h"
#include "inspect/running.h"
#include "inspect/sleepers.h"
#include "locks/inner-tid.h"
#include "proc/freezer.h"

static int compare_tid(const void *key, const void *element)
{
	return COMPARE(*(const pid_t *)key, *(const pid_t *)element);
}

static void add_thread(struct looker *looker, pid_t tid)
{
	pid_t inner_tid = tid_in_target(&looker->inspection.snapshot, tid);
	if (inner_tid == -ESRCH)
		return;
	struct inspected *thread = inspection_add(&looker->inspection, tid, inner_tid);
	const struct inspect_history *history = looker->history;
	if (history && history->threads.count)
		thread->observed.age = bsearch(&tid, history->threads.items, history->threads.count,
		                               sizeof(struct thread_age), compare_tid);
}

/* An exec leaves the pid, and nothing else of what was there. */
static bool has_lost_its_jvm(const struct looker *looker)
{
	const struct vm *vm = looker->inspection.snapshot.vm;
	const struct mapping *mapping = vm ? maps_find(&looker->live->target.maps, vm->libjvm->start) : NULL;
	return vm && (!mapping || mapping->inode != vm->libjvm->first_mapping.inode);
}

static void note_end(struct looker *looker)
{
	looker->ended = true;
	report_warn_partial(
		looker->inspection.snapshot.report,
		"the process exited, or ran another program, while it was being inspected: this is "
		"what was read until then");
}

/* The memory for many new threads takes about as long to get as the JVM's list of them takes to read. */
static void refresh_with_room_for(struct snapshot *snapshot, size_t new_threads)
{
	const size_t many = 256;
	struct iovec room;
	struct errand errand = {0};
	if (new_threads >= many) {
		room = arena_reserve(&snapshot->arena, new_threads * sizeof(struct inspected));
		errand = errand_populate(&room);
	}
	snapshot_refresh(snapshot);
	errand_finish(&errand);
}

void look_list(struct looker *looker)
{
	struct inspection *inspection = &looker->inspection;
	const struct target *target = &looker->live->target;
	_cleanup_(vector_done) struct pid_vector tids = {0};
	if (!looker->ended)
		live_list_threads(looker->live, &tids);
	/* The mappings that live_open read serve for the first list. */
	if (!tids.count || (inspection->snapshot.threads.count &&
	                    (live_refresh(looker->live) < 0 || has_lost_its_jvm(looker)))) {
		note_end(looker);
		return;
	}

	size_t known = inspection->snapshot.threads.count, at = 0;
	refresh_with_room_for(&inspection->snapshot, tids.count - MIN(known, tids.count));
	FOREACH_INSPECTED (thread, inspection)
		thread->gone = true;
	FOREACH (tid, tids) {
		struct snapshot_thread **threads = inspection->snapshot.threads.items;
		while (at < known && threads[at]->model.tid < *tid)
			at++;
		if (at < known && threads[at]->model.tid == *tid)
			((struct inspected *)threads[at])->gone = false;
		else
			add_thread(looker, *tid);
	}
	FOREACH_INSPECTED (thread, inspection) {
		/* The kernel's list skips threads when others end while it is read. */
		thread->gone = thread->gone && task_has_ended(target->proc_fd, thread->thread.model.tid);
		if (!thread->thread.inner_tid)
			snapshot_identify(&inspection->snapshot, &thread->thread,
			                  tid_in_target(&inspection->snapshot, thread->thread.model.tid));
	}
	inspection_tidy(inspection);
	inspection->frozen |= proc_is_frozen(target->proc_fd, target->live_tid);
}

bool look_has_run(const struct looker *looker, const struct inspected *inspected)
{
	const struct snapshot_thread *thread = &inspected->thread;
	struct task_schedstat now;
	return !inspected->taken_at ||
	       task_read_schedstat(looker->live->target.proc_fd, thread->model.tid, &now) < 0 ||
	       task_ran_between(&thread->schedstat, &now);
}

/* A thread that was woken keeps its counts until it gets a CPU, so its state is read as well, and first. */
bool look_still_sleeps(const struct looker *looker, const struct inspected *inspected)
{
	const struct snapshot_thread *thread = &inspected->thread;
	return inspected->taken_at && thread->state != 'R' &&
	       kernel_thread_is_asleep(&looker->live->target, thread->model.tid) &&
	       !look_has_run(looker, inspected);
}

static bool copy_still_holds(const struct looker *looker, const struct inspected *thread, bool in_focus)
{
	/* Where runs are not counted, one too short for a tick leaves no trace. */
	if (!thread->thread.schedstat.runs)
		return false;
	/* Object.notify changes what a thread waits for without waking it. */
	if (thread->thread.java.waiting_monitor)
		return false;
	if (in_focus)
		return look_still_sleeps(looker, thread);
	/* No verdict rests on the others, so one read of /proc is enough for each. */
	return thread->thread.state != 'R' && !look_has_run(looker, thread);
}

static void read_io(const struct looker *looker, struct inspected *thread)
{
	char text[256];
	thread->has_io = task_read_file(looker->live->target.proc_fd, thread->thread.model.tid, "io", text,
	                                sizeof(text)) > 0 &&
	                 task_parse_io(text, &thread->io_bytes) >= 0;
}

static void keep_copy(struct looker *looker, struct inspected *thread, bool in_focus)
{
	thread->fresh = true;
	thread->taken_at = monotonic_us();
	if (in_focus && !thread->has_io)
		read_io(looker, thread);
}

/* Returns the status of the copy that it used. */
static int take_next(struct looker *looker, struct copier *copier, struct inspected *thread,
                     const struct copy_order *order)
{
	struct copy_result *result = copier_next(copier);
	if (result->status >= 0) {
		inspection_take(&looker->inspection, thread, &result->copy);
		thread->taken_at = result->time_us;
		/* The one check for a torn copy. It comes last, to cover what the walk read from the heap. */
		if (!copier_is_outdated(copier, result))
			return 0;
	} else if (result->status != -EAGAIN) {
		return result->status;
	}

	struct thread_copy copy;
	int r = live_copy_blocked(looker->live, order->tid, &order->hints, &copy);
	if (r >= 0)
		inspection_take(&looker->inspection, thread, &copy);
	return r;
}

/* Those that are running have no stack yet, and are added to `running`. */
static void take_blocked(struct looker *looker, const struct inspected_vector *threads,
                         const struct tid_set *focus, struct inspected_vector *running)
{
	_cleanup_(vector_done) VECTOR(struct copy_order) orders = {0};
	FOREACH (each, *threads) {
		const struct snapshot_thread *thread = &(*each)->thread;
		VECTOR_ADD(&orders,
		           (struct copy_order){thread->model.tid,
		                               snapshot_hints(&looker->inspection.snapshot, thread)});
	}

	_cleanup_(copier_freep) struct copier *copier = copier_new(looker->live, orders.items, orders.count);
	for (size_t i = 0; i < orders.count; i++) {
		struct inspected *thread = threads->items[i];
		int r = take_next(looker, copier, thread, &orders.items[i]);
		if (inspected_is_in(thread, focus))
			read_io(looker, thread);
		thread->gone = r < 0 && r != -EBUSY;
		if (r == -EMFILE || r == -ENFILE)
			report_warn_partial(
				looker->inspection.snapshot.report,
				"some threads are missing, since jhang could open no more files. Raise ulimit -n");
		if (r == -EBUSY)
			VECTOR_ADD(running, thread);
	}
}

void look(struct looker *looker, const struct tid_set *focus, enum look_flags flags)
{
	if (looker->ended)
		return;
	struct inspection *inspection = &looker->inspection;
	_cleanup_(vector_done) struct inspected_vector changed = {0}, running = {0};
	FOREACH_INSPECTED (thread, inspection) {
		bool in_focus = inspected_is_in(thread, focus);
		if (!in_focus && !(flags & LOOK_ALL))
			continue;
		if (copy_still_holds(looker, thread, in_focus))
			keep_copy(looker, thread, in_focus);
		else
			VECTOR_ADD(&changed, thread);
	}
	take_blocked(looker, &changed, focus, &running);
	look_at_running(looker, &running, flags & LOOK_RUNNING);
	sleepers_complete(looker);

	if (flags & (LOOK_ALL | LOOK_VIRTUAL))
		follow_virtual_threads(inspection);
	follow_take(inspection);

	const struct target *target = &looker->live->target;
	if (proc_live_thread(target->proc_fd, target->pid) < 0) {
		note_end(looker);
		/* The locks are gone with the process, so an earlier sample is the better one. A thread that
		 * ended during its walk may have a torn stack. */
		FOREACH_WITH_UNMOUNTED (thread, inspection)
			thread->fresh &= !thread->gone && thread->observed.activity.samples == 0;
	} else {
		inspection_tidy(inspection);
	}
	inspection_sample(inspection, focus);
	follow_note_ages(inspection);
}
