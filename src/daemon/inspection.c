#include "daemon/inspection.h"

#include "base/text.h"
#include "daemon/action.h"
#include "daemon/notice.h"
#include "daemon/outbox.h"
#include "proc/identity.h"

/* They mostly sleep through their window, and a few may be stuck behind a target until their deadline. */
#define INSPECTORS_MAX 8

static struct inspect_options options_for(const struct target *target)
{
	return (struct inspect_options){
		.window_us = MIN(SEC, target->settings.threshold_us / 2),
		.rules = &target->settings.rules,
	};
}

/* An entry is filed under its gravest finding, which must not be one that has had its entry. This plays the
 * daemon's part on the child's copy of the target; the rate limit is the daemon's to apply. */
static void keep_to_news(struct target *copy, const struct verdict *verdict, struct report *report)
{
	copy->settings.rate_burst = 0;
	_cleanup_(hang_news_done) struct hang_news news =
		hangs_update(&copy->hangs, &copy->tracker, verdict, &copy->settings, monotonic_us());
	size_t kept = 0;
	for (size_t i = 0; news.begun.count && i < report->findings.count; i++) {
		const struct finding *finding = &report->findings.items[i];
		const struct hang *known =
			i < verdict->findings.count
				? hangs_find(&copy->hangs, verdict, &verdict->findings.items[i])
				: NULL;
		if (known && !streq(known->record.finding.report_id, report->id))
			report_warn(report, "an earlier hang goes on (jhang info %.12s): %s",
			            known->record.finding.report_id, finding->summary);
		else
			report->findings.items[kept++] = *finding;
	}
	report->findings.count = kept;
}

static int examine(void *context, const struct symbol_options *symbols, struct verdict *verdict,
                   struct report **ret)
{
	struct target *target = context;
	struct inspect_history history;
	tracker_history(&target->tracker, &history);
	struct inspect_options options = options_for(target);
	options.symbols = *symbols;
	options.history = &history;
	int r = inspect_process(target->subject.pid, &options, ret, &verdict->error);
	verdict->undecided = verdict_add_tids(verdict, history.undecided.items, history.undecided.count);
	free(history.threads.items);
	free(history.undecided.items);
	if (r < 0)
		return r;
	verdict_describe(verdict, *ret);
	keep_to_news(target, verdict, *ret);
	return 0;
}

static void take_verdict(struct target *target, const struct verdict *verdict)
{
	struct manager *manager = target->manager;
	struct tracker *tracker = &target->tracker;
	_cleanup_(hang_news_done) struct hang_news news =
		hangs_update(&target->hangs, tracker, verdict, &target->settings, monotonic_us());
	struct tid_list undecided = verdict_tids(verdict, verdict->undecided);
	tracker_judge(tracker, &undecided);

	/* In a large pool some thread comes of age in every pass. Those can share an inspection. */
	target->inspect_after = news.begun.count ? 0 : tracker->nominated_at + tracker->threshold_us / 3;
	target->failed_inspections = 0;

	FOREACH (hang, news.ended)
		outbox_add_recovery(manager, &target->subject, hang, "its threads have moved on");
	if (news.begun.count)
		outbox_add_report(manager, (struct dispatch){target->subject,
		                                             TAKE(news.begun, (struct record_list){0}),
		                                             TAKE_FD(target->inspection.report_fd)});
	action_take(target);
	if (news.held_back && monotonic_us() >= target->quiet_until) {
		target->quiet_until = monotonic_us() + target->settings.rate_interval_us;
		notice(LOG_WARNING, "%s keeps hanging; holding back reports for up to %s (RateLimitBurst=)",
		       SUBJECT_LABEL(&target->subject),
		       timespan_format(target->settings.rate_interval_us).text);
	}
}

static void take_failure(struct target *target, const char *failure)
{
	pid_t tid = proc_live_thread(target->proc_fd, target->subject.pid);
	bool is_ending = tid < 0 || proc_is_exiting(target->proc_fd, tid);
	if (target->failed_inspections == 0 && !is_ending)
		notice(LOG_WARNING, "cannot inspect %s: %s", SUBJECT_LABEL(&target->subject), failure);
	target->inspect_after =
		target->tracker.now + tracker_backoff(&target->tracker, target->failed_inspections++) / 4;
}

static void on_examined(void *context, const struct verdict *verdict, const char *failure)
{
	struct target *target = context;
	target->manager->inspectors--;
	target->debugger = verdict ? verdict->debugger : 0;
	/* This also finds a process that is gone, whose pid the child may have met in another's hands. */
	target_check_pause(target);
	if (!target->pause && verdict)
		take_verdict(target, verdict);
	else if (!target->pause)
		take_failure(target, failure);
	examination_end(&target->inspection);
	inspections_start(target->manager);
}

static void start(struct target *target)
{
	struct inspect_options options = options_for(target);
	target->waiting_since = 0;
	target->inspection =
		(struct examination){examine, on_examined, target, inspect_deadline_us(&options)};
	tracker_nominate(&target->tracker);
	int r = examination_start(&target->inspection, &target->manager->workers);
	if (r < 0)
		take_failure(target, strerror(-r));
	else
		target->manager->inspectors++;
}

void inspections_start(struct manager *manager)
{
	while (manager->inspectors < INSPECTORS_MAX && !manager->stopping && !outbox_is_full(manager)) {
		struct target *next = NULL;
		FOREACH (target, manager->targets)
			if ((*target)->waiting_since &&
			    (!next || (*target)->waiting_since < next->waiting_since))
				next = *target;
		if (!next)
			return;
		start(next);
	}
}

void inspection_consider(struct target *target)
{
	const struct tracker *tracker = &target->tracker;
	bool wanted =
		!target->pause && !target->signalled && !target->inspection.worker &&
		tracker->now >= target->inspect_after &&
		(tracker_has_suspect(tracker) || hangs_need_look(&target->hangs, tracker, &target->settings));
	target->waiting_since = wanted ? target->waiting_since ?: monotonic_us() : 0;
	if (wanted)
		inspections_start(target->manager);
}

void inspection_cancel(struct target *target)
{
	target->waiting_since = 0;
	if (!target->inspection.worker)
		return;
	target->manager->inspectors--;
	examination_end(&target->inspection);
}
