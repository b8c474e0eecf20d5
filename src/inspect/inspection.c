#include "inspect/inspection.h"

#include "analysis/detectors/list.h"
#include "analysis/findings.h"
#include "analysis/focus.h"
#include "analysis/stuck.h"
#include "base/text.h"
#include "inspect/crowd.h"
#include "inspect/leads.h"
#include "inspect/survey.h"
#include "locks/holders.h"
#include "locks/libcs.h"
#include "locks/waits.h"
#include "stack/crash.h"
#include "stack/place.h"
#include "stack/query.h"
#include "stack/take.h"

void inspection_init(struct inspection *inspection, struct target *target,
                     const struct inspect_options *options, struct report *report)
{
	*inspection = (struct inspection){
		.analysis = {.report = report, .detectors = all_detectors, .rules = options->rules}};
	snapshot_init(&inspection->snapshot, target, &options->symbols, report);
}

void inspection_done(struct inspection *inspection)
{
	free(inspection->analysis.threads.items);
	free(inspection->followed.items);
	exits_done(&inspection->exits);
	socket_table_done(&inspection->last_sockets.table);
	tid_set_done(&inspection->followed_tids);
	pool_histories_done(&inspection->analysis.pools);
	snapshot_done(&inspection->snapshot);
}

struct inspected *inspection_add(struct inspection *inspection, pid_t tid, pid_t inner_tid)
{
	struct inspected *thread = ARENA_NEW(&inspection->snapshot.arena, struct inspected);
	thread->observed.thread = &thread->thread.model;
	snapshot_add(&inspection->snapshot, &thread->thread, tid, inner_tid);
	return thread;
}

static int compare_threads(const void *a, const void *b)
{
	return COMPARE((*(struct snapshot_thread *const *)a)->model.tid,
	               (*(struct snapshot_thread *const *)b)->model.tid);
}

void inspection_tidy(struct inspection *inspection)
{
	struct snapshot *snapshot = &inspection->snapshot;
	for (size_t i = snapshot->threads.count; i-- > 0;)
		if (((struct inspected *)snapshot->threads.items[i])->gone)
			snapshot_drop(snapshot, i);
	VECTOR_SORT(&snapshot->threads, compare_threads);
	inspection->analysis.threads.count = 0;
	FOREACH_WITH_UNMOUNTED (thread, inspection)
		VECTOR_ADD(&inspection->analysis.threads, &thread->observed);
}

bool inspection_take(struct inspection *inspection, struct inspected *thread, struct thread_copy *copy)
{
	stop_risk_note(&thread->stop_risk, copy);
	thread->fresh = true;
	thread->awaited_in_vain = false;
	thread->taken_at = monotonic_us();
	return snapshot_take(&inspection->snapshot, &thread->thread, copy);
}

/* What its frames alone say of a thread, and so of all that share them. */
struct stack_traits {
	bool may_show_crash, is_exiting, in_foreign_call, is_suspended;
};

static const struct stack_traits *stack_traits(struct wait_context *context,
                                               const struct snapshot_thread *thread)
{
	struct stack_traits *traits;
	if (!RECALL(context, "stack traits", frame_list_key(&thread->model.frames), traits))
		*traits = (struct stack_traits){
			.may_show_crash = crash_may_show_in_frames(context->snapshot, thread),
			.is_exiting = stack_is_exiting(thread),
			.in_foreign_call = stack_in_foreign_call(thread),
			.is_suspended = stack_is_suspended(thread),
		};
	return traits;
}

static void add_sample(struct inspection *inspection, struct inspected *inspected,
                       const struct stack_traits *traits, bool in_focus)
{
	struct snapshot_thread *thread = &inspected->thread;
	struct observed *observed = &inspected->observed;
	struct crash_signs crash =
		traits->may_show_crash ? crash_signs(&inspection->snapshot, thread) : (struct crash_signs){0};
	struct sample sample = {
		.time_us = inspected->taken_at,
		.runs = thread->schedstat.runs,
		.cpu_ns = thread->schedstat.cpu_ns,
		.queued_ns = thread->schedstat.queued_ns,
		.io_bytes = inspected->io_bytes,
		.has_io = inspected->has_io,
		.runnable = thread->state == 'R',
		.awaited_in_vain = inspected->awaited_in_vain,
		.waits = thread->waits,
		.exiting = traits->is_exiting,
		.wait = thread->waits ? thread->wait : (struct wait){0},
		.lock_identity = thread->lock_identity,
		.lock_epoch = thread->lock_epoch,
		.wait_turn = thread->wait_turn,
		.wait_limit_us = thread->wait_limit_us,
		.exit_address = thread->wait_exit.pc,
		.exits = inspected->exit_watch.exits,
		.crash_mark = crash.mark,
		.crash_locals = crash.locals,
		.handler_may_return = crash.may_return,
		.sign = thread->sign,
	};
	/* Only the progress of a suspect is ever asked for. */
	bool has_stack = thread->unmounted || register_known(&thread->registers, CPU_PC);
	if (in_focus && has_stack && !thread->model.stack_note)
		sample.place = (struct place){stack_place(thread, 0), stack_place(thread, 1)};
	if (sample.runnable) {
		sample.frames = thread->model.frames.items;
		sample.frame_count = thread->model.frames.count;
	}
	activity_add(&observed->activity, &sample);

	thread->model.wait = thread->waits ? &thread->wait : NULL;
	observed->crash = sample.crash_mark ? crash_read(&inspection->snapshot, thread) : NULL;
	libc_explain_abort(&inspection->snapshot, thread, observed->crash);
	observed->in_foreign_call = traits->in_foreign_call;
	observed->uninterruptible = thread->state == 'D';
	observed->held |=
		inspection->frozen || thread->state == 'T' || thread->state == 't' || traits->is_suspended;
	if (!observed->activity.repeated)
		observed->confirmation = 0;
}

static bool any_wait_has_several_owners(const struct snapshot *snapshot)
{
	FOREACH (thread, snapshot->threads)
		if ((*thread)->waits && (*thread)->wait.owners.count)
			return true;
	return false;
}

/* Of a wait's several owners, a report follows the one that leads to the cause. */
static void choose_owners(struct snapshot *snapshot)
{
	if (!any_wait_has_several_owners(snapshot))
		return;
	_cleanup_(vector_done) struct thread_waits waits = {0};
	FOREACH (thread, snapshot->threads)
		VECTOR_ADD(&waits, (struct thread_wait){(*thread)->model.tid,
		                                        (*thread)->waits ? &(*thread)->wait : NULL});
	find_stuck_threads(&waits);
	for (size_t i = 0; i < waits.count; i++)
		if (waits.items[i].followed)
			snapshot->threads.items[i]->wait.owner = waits.items[i].followed;
}

void inspection_sample(struct inspection *inspection, const struct tid_set *focus)
{
	_cleanup_(wait_context_done) struct wait_context context;
	wait_context_init(&context, &inspection->snapshot, monotonic_us());
	FOREACH_WITH_UNMOUNTED (thread, inspection) {
		if (!thread->fresh)
			continue;
		wait_decode(&context, &thread->thread);
		exits_follow(&inspection->exits, &thread->exit_watch, &thread->thread);
		if (thread->thread.waits || !thread->thread.unmounted)
			survey_thread(&context, &thread->thread);
	}
	FOREACH_INSPECTED (thread, inspection)
		if (thread->fresh)
			holders_deduce(&context, &thread->thread);
	survey_process(&context, &inspection->analysis);
	choose_owners(&inspection->snapshot);
	FOREACH_WITH_UNMOUNTED (thread, inspection)
		if (TAKE(thread->fresh, false))
			add_sample(inspection, thread, stack_traits(&context, &thread->thread),
			           inspected_is_in(thread, focus));
	socket_table_done(&inspection->last_sockets.table);
	inspection->last_sockets = TAKE(context.kernel.sockets, (struct known_sockets){0});
}

void inspection_identify(struct inspection *inspection)
{
	struct snapshot *snapshot = &inspection->snapshot;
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

static void add_to_report(struct report *report, const struct inspected *inspected)
{
	if (!inspected->observed.activity.samples)
		return;
	struct thread *thread = VECTOR_ADD(&report->threads, inspected->thread.model);
	if (thread->wait)
		thread->wait = arena_copy(&report->arena, thread->wait, 1, sizeof(*thread->wait));
}

/* A watcher throws a report without findings away. */
static bool report_may_be_read(const struct analysis *analysis)
{
	if (!analysis->standstills)
		return true;
	_cleanup_(tid_set_done) struct tid_set lasting = focus_on_lasting(analysis);
	return lasting.count;
}

static int compare_oldest_first(const void *a, const void *b)
{
	return COMPARE(((const struct thread *)b)->tid, ((const struct thread *)a)->tid);
}

static void add_virtual_threads(struct inspection *inspection)
{
	struct snapshot *snapshot = &inspection->snapshot;
	struct report *report = snapshot->report;
	size_t first = report->threads.count;
	FOREACH_WITH_UNMOUNTED (thread, inspection)
		if (thread->thread.unmounted)
			add_to_report(report, thread);
	if (report_may_be_read(&inspection->analysis))
		crowd_add(snapshot, &inspection->analysis);
	if (report->threads.count > first)
		qsort(report->threads.items + first, report->threads.count - first, sizeof(struct thread),
		      compare_oldest_first);
	crowd_name_absent_owners(report);

	if (snapshot->virtual.some_are_untracked)
		report_warn(
			report,
			"with -Djdk.trackAllThreads=false, unmounted virtual threads are listed only if an "
			"executor or a scope started them, and a cycle through another is not found");
	if (snapshot->virtual.is_incomplete)
		report_warn_partial(
			report,
			"some virtual threads may be missing: the collector kept moving them, or they "
			"were too many");
}

void inspection_conclude(struct inspection *inspection)
{
	struct snapshot *snapshot = &inspection->snapshot;
	struct report *report = snapshot->report;
	if (snapshot->vm) {
		/* JDK 8 gives its own threads no names. */
		struct snapshot_thread *vm_thread = snapshot_find_vm_thread(snapshot);
		if (vm_thread)
			vm_thread->model.name = VM_THREAD_NAME;
	}
	waits_finish(snapshot);
	FOREACH_INSPECTED (each, inspection)
		add_to_report(report, each);
	if (snapshot->virtual.in_use)
		add_virtual_threads(inspection);
	analysis_conclude(&inspection->analysis);
	if (inspection->analysis.lacks_pools && !report->findings.count)
		report_warn_partial(
			report,
			"collections kept the pools from being read, so a hang in one may be missed. Try again");
	leads_find(snapshot);
}
