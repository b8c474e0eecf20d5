#include "analysis/focus.h"
#include "hotspot/collector.h"
#include "inspect/nominees.h"
#include "inspect/peer-details.h"
#include "inspect/window.h"
#include "locks/inner-tid.h"
#include "proc/identity.h"

/* The most that one inspection waits for running threads to get a CPU. */
#define RUNNING_BUDGET_US (5 * SEC)

static void looker_done(struct looker *looker)
{
	inspection_done(&looker->inspection);
	live_closep(&looker->live);
}

static int looker_open(struct looker *looker, pid_t pid, const struct inspect_options *options,
                       bool will_list_threads, struct report *report, struct error *error)
{
	*looker = (struct looker){
		.history = options->history,
		.may_sample = options->method != CAPTURE_STOP_ONLY,
		.may_stop = options->method != CAPTURE_SAMPLE_ONLY,
		.running_budget_us = RUNNING_BUDGET_US,
	};
	log_debug_about(pid);
	int r = live_open(pid, will_list_threads, &looker->live, error);
	if (r < 0)
		return r;
	int proc_fd = looker->live->target.proc_fd;
	proc_identify(proc_fd, pid, &report->arena, &report->process);
	report->process.place =
		options->place ? *options->place : proc_find_place(proc_fd, pid, &report->arena);
	inspection_init(&looker->inspection, &looker->live->target, options, report);
	inspection_identify(&looker->inspection);
	looker->inspection.exits = (struct exit_watches){looker->may_sample, .may_poll = !options->history};
	looker->inspection.analysis.threshold_us = options->history ? options->history->threshold_us : 0;
	looker->inspection.analysis.standstills = options->history ? &options->history->standstills : NULL;
	if (options->rule_source)
		looker->inspection.analysis.rules =
			options->rule_source->rules_for(options->rule_source, &report->process);
	return 0;
}

static const char *why_unread(const struct looker *looker)
{
	const char *not_stopped =
		looker->may_stop ? "they could not be stopped safely" : "--no-stop was given";
	if (looker->may_sample)
		return "they were in the kernel, or had no CPU";
	if (!looker->sample_error)
		return not_stopped;
	return arena_printf(&looker->inspection.snapshot.report->arena,
	                    "perf events were refused (%s; see kernel.perf_event_paranoid), and %s",
	                    strerror(-looker->sample_error), not_stopped);
}

static void warn_of_conditions(struct looker *looker)
{
	struct inspection *inspection = &looker->inspection;
	struct report *report = inspection->snapshot.report;
	size_t stopped = 0, unread = 0, counted = 0, seen = 0, unidentified = 0, untold = 0;
	FOREACH_INSPECTED (each, inspection) {
		const struct snapshot_thread *thread = &each->thread;
		seen += each->taken_at != 0;
		stopped += thread->state == 'T' || thread->state == 't';
		untold += thread->syscall.number == SYSCALL_UNTOLD;
		unread += each->taken_at && !thread->registers.known &&
		          thread->syscall.number != SYSCALL_UNTOLD;
		unidentified += !thread->inner_tid;
		counted += thread->schedstat.runs != 0;
	}
	if (inspection->frozen)
		report_warn_partial(report,
		                    "the process's cgroup is frozen, so stalls cannot be told. Thaw it");
	else if (stopped > 1 || (stopped && seen == 1))
		report_warn_partial(report,
		                    "the process is stopped, by a signal or a debugger, so stalls cannot "
		                    "be told. Let it continue");
	if (unread)
		report_warn(report, "%zu of the threads kept running, and their stacks are incomplete: %s",
		            unread, why_unread(looker));
	if (untold)
		report_warn_partial(
			report,
			"this kernel does not say where a thread sleeps (/proc/PID/syscall), as under gVisor, so %zu "
			"of them lack their native frames and waits%s",
			untold,
			looker->may_stop || !LOCK_CALLS_CAN_BE_FOUND
				? ""
				: ". Without --no-stop, those that surely wait for a native lock have them");
	size_t doubts = exits_count_doubts(&inspection->exits);
	if (doubts)
		report_warn_partial(
			report,
			"%zu of the threads were waiting for a GPU at every look. To tell whether their calls "
			"return, jhang needs perf events or a CPU to itself",
			doubts);
	if (unidentified)
		report_warn_partial(
			report,
			"this kernel does not give a thread's id in its container (NSpid), so %zu "
			"of them lack their Java frames and locks. Run jhang in the container",
			unidentified);
	if (seen && !counted) {
		report_warn_partial(report,
		                    "this kernel does not count when threads run (schedstat), so stalls "
		                    "cannot be told");
		inspection->analysis.window_start_us = 0;
	}
}

/* A sleeper that was caught awake has not been seen to be idle. */
static void list_undecided(struct inspection *inspection, const struct tid_set *suspects,
                           struct inspect_history *history)
{
	FOREACH_INSPECTED (thread, inspection)
		if ((inspected_is_in(thread, suspects) && thread->thread.waits) ||
		    (inspected_is_known_sleeper(thread) && thread->thread.state == 'R'))
			VECTOR_ADD(&history->undecided, thread->thread.model.tid);
}

int inspect_process(pid_t pid, const struct inspect_options *options, struct report **ret,
                    struct error *error)
{
	uint64_t start = monotonic_us();
	_cleanup_(report_freep) struct report *report = report_new();
	_cleanup_(looker_done) struct looker looker;
	int r = looker_open(&looker, pid, options, true, report, error);
	if (r < 0)
		return r;

	uint64_t window_us = options->window_us;
	look_list(&looker);
	_cleanup_(tid_set_done) struct tid_set focus = {0}, undecided = {0};
	if (options->history)
		focus = look_at_nominees(&looker);
	if (!options->history || focus.count) {
		window_us = window_watch(&looker, &focus, options->window_us, options->longest_window_us);
		peer_details_add(&looker);
		warn_of_conditions(&looker);
		inspection_conclude(&looker.inspection);
		if (!report->threads.count)
			return error_set(error, -ESRCH, "process %d exited before any thread could be read",
			                 pid);
		if (options->history)
			undecided = focus_on_undecided(&looker.inspection.analysis);
	}
	if (options->history) {
		list_undecided(&looker.inspection, &undecided, options->history);
		/* No counter shows what virtual threads do. */
		options->history->needs_surveys = looker.inspection.snapshot.virtual.in_use;
	}
	report->capture.window_us = window_us;
	report->capture.longest_pause_us = looker.live->longest_pause_us;
	report->capture.duration_us = monotonic_us() - start;
	*ret = TAKE_PTR(report);
	return 0;
}

/* For a question that needs no thread, no file and no container's name. */
static int looker_glance(struct looker *looker, pid_t pid, struct report *report, struct error *error)
{
	static const struct placement nowhere = {0};
	static const struct inspect_options options = {.symbols.no_files = true, .place = &nowhere};
	return looker_open(looker, pid, &options, false, report, error);
}

int inspect_identify(pid_t pid, struct report **ret, struct error *error)
{
	_cleanup_(report_freep) struct report *report = report_new();
	_cleanup_(looker_done) struct looker looker;
	int r = looker_glance(&looker, pid, report, error);
	if (r >= 0)
		*ret = TAKE_PTR(report);
	return r;
}

int inspect_heap_size(pid_t pid, struct report **ret)
{
	_cleanup_(report_freep) struct report *report = report_new();
	_cleanup_(looker_done) struct looker looker;
	int r = looker_glance(&looker, pid, report, &(struct error){0});
	if (r < 0)
		return r;
	struct heap_reading heap;
	if (looker.inspection.snapshot.vm && collector_read(looker.inspection.snapshot.vm, &heap)) {
		report->process.heap_used = heap.used;
		report->process.heap_max = heap.max;
	}
	*ret = TAKE_PTR(report);
	return 0;
}

pid_t inspect_inner_pid(pid_t pid)
{
	_cleanup_(report_freep) struct report *report = report_new();
	_cleanup_(looker_done) struct looker looker;
	int r = looker_glance(&looker, pid, report, &(struct error){0});
	return r < 0 ? r : tid_in_target(&looker.inspection.snapshot, pid);
}
