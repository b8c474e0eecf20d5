#include "inspect/observe.h"
#include "proc/identity.h"

/* The most that one inspection waits for running threads to get a CPU and stop. */
#define STOP_BUDGET_US (5 * SEC)

static void looker_done(struct looker *looker)
{
	survey_done(&looker->survey);
	live_closep(&looker->live);
}

static int looker_open(struct looker *looker, pid_t pid, const struct inspect_options *options,
                       struct report *report, struct error *error)
{
	*looker = (struct looker){
		.history = options->history, .no_stop = options->no_stop, .stop_budget_us = STOP_BUDGET_US};
	int r = live_open(pid, &looker->live, error);
	if (r < 0)
		return r;
	proc_identify(looker->live->target.proc_fd, pid, &report->arena, &report->process);
	survey_init(&looker->survey, &looker->live->target, options, report);
	survey_identify(&looker->survey);
	looker->survey.analysis.threshold_us = options->history ? options->history->threshold_us : 0;
	return 0;
}

static void warn_of_conditions(struct looker *looker)
{
	struct survey *survey = &looker->survey;
	struct report *report = survey->snapshot.report;
	size_t stopped = 0, unread = 0, counted = 0, seen = 0;
	FOREACH_SURVEYED (each, survey) {
		const struct snapshot_thread *thread = &each->thread;
		seen += each->taken_at != 0;
		stopped += thread->state == 'T' || thread->state == 't';
		unread += each->taken_at && !thread->registers.known;
		counted += thread->schedstat.runs != 0;
	}
	if (survey->frozen)
		report_warn_partial(report,
		                    "the process's cgroup is frozen, so stalls cannot be told. Thaw it");
	else if (stopped > 1 || (stopped && seen == 1))
		report_warn_partial(report,
		                    "the process is stopped, by a signal or a debugger, so stalls cannot "
		                    "be told. Let it continue");
	if (unread)
		report_warn(
			report,
			"%zu of the threads kept running and could not be stopped%s: their stacks are incomplete",
			unread, looker->no_stop ? " (--no-stop)" : " safely");
	if (seen && !counted) {
		report_warn_partial(report,
		                    "this kernel does not count when threads run (schedstat), so stalls "
		                    "cannot be told");
		survey->analysis.window_start_us = 0;
	}
}

/* A sleeper that was caught awake has not been seen to be idle. */
static void list_undecided(struct survey *survey, struct inspect_history *history)
{
	FOREACH_SURVEYED (thread, survey)
		if ((thread->observed.marked && thread->thread.waits) ||
		    (surveyed_is_known_sleeper(thread) && thread->thread.state == 'R'))
			VECTOR_ADD(&history->undecided, thread->thread.model.tid);
}

int inspect_process(pid_t pid, const struct inspect_options *options, struct report **ret,
                    struct error *error)
{
	uint64_t start = monotonic_us();
	_cleanup_(report_freep) struct report *report = report_new();
	_cleanup_(looker_done) struct looker looker;
	int r = looker_open(&looker, pid, options, report, error);
	if (r < 0)
		return r;

	look_list(&looker);
	if (!options->history || observe_nominated(&looker)) {
		observe_window(&looker, options->window_us);
		warn_of_conditions(&looker);
		survey_conclude(&looker.survey);
		if (!report->threads.count)
			return error_set(error, -ESRCH, "process %d exited before any thread could be read",
			                 pid);
	}
	if (options->history)
		list_undecided(&looker.survey, options->history);
	report->capture.window_us = options->window_us;
	report->capture.longest_pause_us = looker.live->longest_pause_us;
	report->capture.duration_us = monotonic_us() - start;
	*ret = TAKE_PTR(report);
	return 0;
}

int inspect_identify(pid_t pid, struct report **ret, struct error *error)
{
	static const struct inspect_options options = {.symbols.no_files = true};
	_cleanup_(report_freep) struct report *report = report_new();
	_cleanup_(looker_done) struct looker looker;
	int r = looker_open(&looker, pid, &options, report, error);
	if (r >= 0)
		*ret = TAKE_PTR(report);
	return r;
}
