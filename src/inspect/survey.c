#include "inspect/survey.h"

#include "base/text.h"
#include "locks/libc.h"
#include "locks/waits.h"
#include "stack/crash.h"
#include "stack/query.h"

void survey_init(struct survey *survey, struct target *target, const struct inspect_options *options,
                 struct report *report)
{
	*survey = (struct survey){.analysis = {.report = report, .rules = options->rules}};
	snapshot_init(&survey->snapshot, target, &options->symbols, report);
}

void survey_done(struct survey *survey)
{
	free(survey->analysis.threads.items);
	snapshot_done(&survey->snapshot);
}

struct surveyed *survey_add(struct survey *survey, pid_t tid, pid_t inner_tid)
{
	struct surveyed *thread = ARENA_NEW(&survey->snapshot.arena, struct surveyed);
	thread->observed.thread = &thread->thread.model;
	snapshot_add(&survey->snapshot, &thread->thread, tid, inner_tid);
	return thread;
}

static int compare_threads(const void *a, const void *b)
{
	return COMPARE((*(struct snapshot_thread *const *)a)->model.tid,
	               (*(struct snapshot_thread *const *)b)->model.tid);
}

void survey_tidy(struct survey *survey)
{
	struct snapshot *snapshot = &survey->snapshot;
	for (size_t i = snapshot->threads.count; i-- > 0;)
		if (((struct surveyed *)snapshot->threads.items[i])->gone)
			snapshot_drop(snapshot, i);
	VECTOR_SORT(&snapshot->threads, compare_threads);
	survey->analysis.threads.count = 0;
	FOREACH_SURVEYED (thread, survey)
		VECTOR_ADD(&survey->analysis.threads, &thread->observed);
}

bool survey_take(struct survey *survey, struct surveyed *thread, struct thread_copy *copy)
{
	thread->has_transferred |= copy->transfers;
	thread->fresh = true;
	thread->taken_at = monotonic_us();
	return snapshot_take(&survey->snapshot, &thread->thread, copy);
}

static void add_sample(struct survey *survey, struct surveyed *surveyed)
{
	struct snapshot_thread *thread = &surveyed->thread;
	struct observed *observed = &surveyed->observed;
	struct sample sample = {
		.time_us = surveyed->taken_at,
		.runs = thread->schedstat.runs,
		.cpu_ns = thread->schedstat.cpu_ns,
		.io_bytes = surveyed->io_bytes,
		.has_io = surveyed->has_io,
		.waits = thread->waits,
		.exiting = stack_is_exiting(thread),
		.wait = thread->waits ? thread->wait : (struct wait){0},
		.lock_identity = thread->lock_identity,
		.lock_epoch = thread->lock_epoch,
		.wait_turn = thread->wait_turn,
		.wait_limit_us = thread->wait_limit_us,
		.crash_mark = crash_mark(&survey->snapshot, thread),
	};
	/* Only the progress of a suspect is ever asked for. */
	if (observed->marked && register_known(&thread->registers, CPU_PC) && !thread->model.stack_note)
		sample.place = (struct place){stack_place(thread, 0), stack_place(thread, 1)};
	activity_add(&observed->activity, &sample);

	thread->model.wait = thread->waits ? &thread->wait : NULL;
	observed->crash = sample.crash_mark ? crash_read(&survey->snapshot, thread) : NULL;
	observed->in_foreign_call = stack_in_foreign_call(thread);
	observed->uninterruptible = thread->state == 'D';
	observed->held |=
		survey->frozen || thread->state == 'T' || thread->state == 't' || stack_is_suspended(thread);
	if (!observed->activity.repeated)
		observed->confirmation = 0;
}

void survey_sample(struct survey *survey)
{
	_cleanup_(wait_context_done) struct wait_context context;
	wait_context_init(&context, &survey->snapshot);
	FOREACH_SURVEYED (thread, survey) {
		if (!TAKE(thread->fresh, false))
			continue;
		wait_decode(&context, &thread->thread);
		add_sample(survey, thread);
	}
}

void survey_identify(struct survey *survey)
{
	struct snapshot *snapshot = &survey->snapshot;
	struct report *report = snapshot->report;
	if (snapshot->vm)
		vm_identify(snapshot->vm, &report->process);
	report->process.libc = libc_identify(&snapshot->modules);

	FOREACH (mapping, snapshot->target->maps.mappings)
		if (starts_with(path_basename(mapping->path), "vgpreload_"))
			report_warn_partial(
				report, "the process runs under Valgrind, so the stacks and locks here are "
					"Valgrind's and not the program's. Use vgdb");
}

void survey_conclude(struct survey *survey)
{
	struct snapshot *snapshot = &survey->snapshot;
	struct report *report = snapshot->report;
	if (snapshot->vm) {
		waits_mark_held_monitors(snapshot);
		/* JDK 8 gives its own threads no names. */
		struct snapshot_thread *vm_thread = waits_vm_thread(snapshot);
		if (vm_thread)
			vm_thread->model.name = "VM Thread";
		if (snapshot_has_virtual_threads(snapshot))
			report_warn(
				report,
				"unmounted virtual threads are not listed, and a cycle among them is not found. "
				"\"jcmd PID Thread.dump_to_file\" shows their stacks");
	}
	FOREACH_SURVEYED (each, survey) {
		if (!each->observed.activity.samples)
			continue;
		struct thread *thread = VECTOR_ADD(&report->threads, each->thread.model);
		if (thread->wait)
			thread->wait = arena_copy(&report->arena, thread->wait, 1, sizeof(*thread->wait));
		report->capture.threads_stopped += each->was_stopped;
	}
	analysis_conclude(&survey->analysis);
}
