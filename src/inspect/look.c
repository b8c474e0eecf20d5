#include "inspect/look.h"

#include "base/text.h"
#include "inspect/chase.h"
#include "proc/freezer.h"

static int compare_tid(const void *key, const void *element)
{
	return COMPARE(*(const pid_t *)key, *(const pid_t *)element);
}

static void add_thread(struct looker *looker, pid_t tid)
{
	const struct target *target = &looker->live->target;
	struct task_status status = {.namespace_tid = tid};
	if (target->nested && task_read_status(target->proc_fd, tid, &status) < 0)
		return;
	struct surveyed *thread = survey_add(&looker->survey, tid, status.namespace_tid);
	const struct inspect_history *history = looker->history;
	if (history && history->threads.count)
		thread->observed.age = bsearch(&tid, history->threads.items, history->threads.count,
		                               sizeof(struct thread_age), compare_tid);
}

/* An exec leaves the pid, and nothing else of what was there. */
static bool has_lost_its_jvm(const struct looker *looker)
{
	const struct vm *vm = looker->survey.snapshot.vm;
	const struct mapping *mapping = vm ? maps_find(&looker->live->target.maps, vm->libjvm->start) : NULL;
	return vm && (!mapping || mapping->inode != vm->libjvm->first_mapping.inode);
}

static void note_end(struct looker *looker)
{
	looker->ended = true;
	report_warn_partial(
		looker->survey.snapshot.report,
		"the process exited, or ran another program, while it was being inspected: this is "
		"what was read until then");
}

void look_list(struct looker *looker)
{
	struct survey *survey = &looker->survey;
	const struct target *target = &looker->live->target;
	_cleanup_(vector_done) struct pid_vector tids = {0};
	/* The mappings that live_open read serve for the first list. */
	if (looker->ended || proc_list_ids(target->proc_fd, "task", &tids) < 0 || !tids.count ||
	    (survey->snapshot.threads.count &&
	     (live_refresh(looker->live) < 0 || has_lost_its_jvm(looker)))) {
		note_end(looker);
		return;
	}

	size_t known = survey->snapshot.threads.count, at = 0;
	FOREACH_SURVEYED (thread, survey)
		thread->gone = true;
	FOREACH (tid, tids) {
		struct snapshot_thread **threads = survey->snapshot.threads.items;
		while (at < known && threads[at]->model.tid < *tid)
			at++;
		if (at < known && threads[at]->model.tid == *tid)
			((struct surveyed *)threads[at])->gone = false;
		else
			add_thread(looker, *tid);
	}
	survey_tidy(survey);
	snapshot_refresh(&survey->snapshot);
	survey->frozen |= proc_is_frozen(target->proc_fd, target->live_tid);
}

bool look_still_holds(const struct looker *looker, const struct surveyed *surveyed)
{
	const struct snapshot_thread *thread = &surveyed->thread;
	struct task_schedstat now;
	return surveyed->taken_at && thread->state != 'R' &&
	       task_read_schedstat(looker->live->target.proc_fd, thread->model.tid, &now) >= 0 &&
	       now.runs == thread->schedstat.runs && now.cpu_ns == thread->schedstat.cpu_ns;
}

static void read_io(const struct looker *looker, struct surveyed *thread)
{
	char text[256];
	thread->has_io = task_read_file(looker->live->target.proc_fd, thread->thread.model.tid, "io", text,
	                                sizeof(text)) > 0 &&
	                 task_parse_io(text, &thread->io_bytes) >= 0;
}

/* Returns false if the thread is running, and so has no stack yet. */
static bool take_if_blocked(struct looker *looker, struct surveyed *thread)
{
	/* Object.notify changes what a thread waits for without waking it. */
	if (!thread->thread.java.waiting_monitor && look_still_holds(looker, thread)) {
		thread->fresh = true;
		thread->taken_at = monotonic_us();
		if (thread->observed.marked && !thread->has_io)
			read_io(looker, thread);
		return true;
	}

	struct thread_copy copy;
	struct copy_hints hints = snapshot_hints(&looker->survey.snapshot, &thread->thread);
	int r = live_copy_blocked(looker->live, thread->thread.model.tid, &hints, &copy);
	if (r >= 0)
		survey_take(&looker->survey, thread, &copy);
	if (thread->observed.marked)
		read_io(looker, thread);
	thread->gone = r < 0 && r != -EBUSY;
	return r != -EBUSY;
}

void look(struct looker *looker, enum look_flags flags)
{
	if (looker->ended)
		return;
	struct survey *survey = &looker->survey;
	_cleanup_(vector_done) struct surveyed_vector running = {0};
	FOREACH_SURVEYED (thread, survey)
		if ((flags & LOOK_ALL || thread->observed.marked) && !take_if_blocked(looker, thread))
			VECTOR_ADD(&running, thread);
	chase_running(looker, &running, flags & LOOK_STOP && !looker->no_stop);

	const struct target *target = &looker->live->target;
	if (proc_live_thread(target->proc_fd, target->pid) < 0) {
		note_end(looker);
		/* The locks are gone with the process, so an earlier sample is the better one. */
		FOREACH_SURVEYED (thread, survey)
			thread->fresh &= thread->observed.activity.samples == 0;
	} else {
		survey_tidy(survey);
	}
	survey_sample(survey);
}
