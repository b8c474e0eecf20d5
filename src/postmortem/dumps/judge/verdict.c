#include "postmortem/dumps/judge/verdict.h"

#include "analysis/detectors/each.h"
#include "analysis/findings.h"
#include "base/text.h"
#include "postmortem/dumps/judge/caveats.h"
#include "postmortem/dumps/judge/chance.h"
#include "postmortem/dumps/judge/changes.h"
#include "postmortem/dumps/judge/contention.h"
#include "postmortem/dumps/judge/executors.h"
#include "postmortem/dumps/judge/main-thread.h"
#include "postmortem/dumps/judge/motion.h"
#include "postmortem/dumps/judge/shortage.h"

/* The others need more than stacks. */
static const struct detector *const detectors[] = {&deadlock_detector, &stall_detector, NULL};

/* The class whose `main` the main thread began with. */
static const char *main_class_of(struct report *report)
{
	FOREACH (thread, report->threads) {
		if (!streq(thread->name, "main") || !thread->frames.count)
			continue;
		const char *method = thread->frames.items[thread->frames.count - 1]->function;
		if (ends_with(method, ".main"))
			return arena_strndup(&report->arena, method, strlen(method) - strlen(".main"));
	}
	return NULL;
}

static void describe_process(struct report *report, const struct history *history)
{
	const struct dump *last = history_last(history);
	report->time_us = last->time.has_zone ? last->time.us : 0;
	report->capture.file = last->file;
	report->process.pid = last->pid;
	report->process.exe = last->program;
	report->process.jvm_name = last->jvm_name;
	report->process.jvm_version = last->jvm_version;
	report->process.main_class = last->format == DUMP_ANDROID ? NULL : main_class_of(report);
}

/* These say more than the notes that any analysis makes, so they go first, and stand for those. */
static void add_notes(const struct analysis *analysis, const struct history *history)
{
	struct report *report = analysis->report;
	_cleanup_(vector_done) typeof(report->notes) general =
		TAKE(report->notes, (typeof(report->notes)){0});
	_cleanup_(tid_set_done) struct tid_set told = report_threads_in_findings(report);
	contention_add_notes(analysis, &told);
	shortage_add_notes(analysis, &told);
	executors_add(analysis, &told);

	FOREACH (note, report->notes)
		FOREACH (tid, note->threads)
			tid_set_add(&told, *tid);
	if (history_last(history)->format == DUMP_ANDROID)
		main_thread_add_note(analysis, &told);
	FOREACH (note, general)
		if (note->cause == CAUSE_BUSY || !tid_set_has(&told, note->threads.items[0]))
			VECTOR_ADD(&report->notes, *note);
}

struct report *history_report(const struct history *history, bool has_java_beside)
{
	struct report *report = report_new();
	report->capture.source = SOURCE_THREAD_DUMP;
	report->capture.dumps = history->dumps.count;

	struct analysis analysis = {report, .detectors = detectors};
	motion_follow(&analysis, history);
	describe_process(report, history);
	if (analysis.window_start_us)
		report->capture.window_us = history_time_since(history, 0);
	analysis_conclude(&analysis);
	chance_drop_stalls(&analysis);
	/* No daemon is there to be told. */
	FOREACH (finding, report->findings)
		finding->ignore_rule = NULL;
	add_notes(&analysis, history);
	report->capture.history = changes_describe(&analysis, history);
	caveats_add(report, history, analysis.window_start_us, has_java_beside);
	free(analysis.threads.items);
	return report;
}
