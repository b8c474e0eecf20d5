#include "daemon/inspect/hang-check.h"

#include "base/text.h"
#include "daemon/common/log-queue.h"
#include "proc/identity.h"

/* More would crowd out the other warnings. */
#define EARLIER_HANGS_NAMED 3

static struct inspect_options options_for(const struct watch *watch)
{
	return (struct inspect_options){
		.window_us = MIN(SEC, watch->settings.threshold_us / 2),
		.method = watch->service->options->method,
		.rules = &watch->settings.rules,
	};
}

/* An entry is filed under its gravest finding, which must not be one that has had its entry. This plays the
 * daemon's part on the child's copy of the watch; the rate limit is the daemon's to apply. */
static void keep_to_news(struct watch *copy, const struct digest *digest, struct report *report)
{
	copy->settings.rate_burst = 0;
	_cleanup_(hang_news_done) struct hang_news news =
		hangs_update(&copy->hangs, &copy->tracker, digest, &copy->settings, monotonic_us());
	size_t kept = 0, earlier = 0;
	for (size_t i = 0; news.begun.count && i < report->findings.count; i++) {
		const struct finding *finding = &report->findings.items[i];
		const struct hang *known = NULL;
		if (i < digest->findings.count)
			known = hangs_find(&copy->hangs, digest, &digest->findings.items[i]);
		if (!known || streq(known->record.finding.report_id, report->id))
			report->findings.items[kept++] = *finding;
		else if (++earlier <= EARLIER_HANGS_NAMED)
			report_warn(report, "an earlier hang goes on (jhang info %.12s): %s",
			            known->record.finding.report_id, finding->summary);
	}
	if (earlier > EARLIER_HANGS_NAMED)
		report_warn(report, "%zu earlier hangs go on in all", earlier);
	report->findings.count = kept;
}

/* Moves what the inspection has filled in to the digest, and frees the history. */
static void hand_back(struct inspect_history *history, struct digest *digest)
{
	digest->undecided = digest_add_tids(digest, history->undecided.items, history->undecided.count);
	digest->standstills.count = 0;
	FOREACH (standstill, history->standstills.noted)
		if (digest->standstills.count < DIGEST_STANDSTILLS_MAX)
			digest->standstills.items[digest->standstills.count++] = *standstill;
	digest->needs_surveys = history->needs_surveys;
	digest->cpu_us = own_cpu_us();
	standstills_done(&history->standstills);
	free(history->threads.items);
	free(history->undecided.items);
}

static int make_report(void *context, const struct symbol_options *symbols, struct digest *digest,
                       struct report **ret)
{
	struct watch *watch = context;
	struct inspect_history history;
	tracker_history(&watch->tracker, &history);
	surveys_add_to_history(&watch->surveys, &watch->tracker, &history);
	struct inspect_options options = options_for(watch);
	options.symbols = *symbols;
	options.history = &history;
	struct placement place = subject_process(&watch->subject).place;
	options.place = &place;
	int r = inspect_process(watch->subject.pid, &options, ret, &digest->error);
	hand_back(&history, digest);
	if (r < 0)
		return r;
	digest_describe(digest, *ret);
	keep_to_news(watch, digest, *ret);
	return 0;
}

static void update_tripwires(struct watch *watch)
{
	tripwires_update(&watch->tripwires, &watch->surveys,
	                 watch->service->options->method != CAPTURE_STOP_ONLY);
}

int hang_check_start(struct watch *watch, inspector_handler *done)
{
	struct inspect_options options = options_for(watch);
	watch->inspector = (struct inspector){make_report, done, watch, inspect_deadline_us(&options)};
	update_tripwires(watch);
	tracker_nominate(&watch->tracker);
	return inspector_start(&watch->inspector, &watch->service->workers);
}

void hang_check_end(struct watch *watch)
{
	inspector_end(&watch->inspector);
}

struct hang_news hang_check_conclude(struct watch *watch, const struct digest *digest)
{
	struct hang_news news =
		hangs_update(&watch->hangs, &watch->tracker, digest, &watch->settings, monotonic_us());
	struct tid_list undecided = digest_tids(digest, digest->undecided);
	tracker_judge(&watch->tracker, &undecided);
	surveys_update(&watch->surveys, &watch->tracker, digest);
	update_tripwires(watch);
	return news;
}

void hang_check_log_omissions(struct watch *watch, const struct digest *digest, const struct hang_news *news)
{
	if (digest->findings_omitted && !TAKE(watch->told_of_omission, true))
		log_queued(LOG_WARNING, "%s has too many hangs; all but the gravest %zu go unreported",
		           SUBJECT_LABEL(&watch->subject), digest->findings.count);
	watch->rate_limit.unreported += news->unreported;
	if (news->held_back && monotonic_us() >= watch->rate_limit.quiet_until) {
		watch->rate_limit.quiet_until = monotonic_us() + watch->settings.rate_interval_us;
		log_queued(LOG_WARNING,
		           "%s keeps hanging; holding back reports for up to %s (RateLimitBurst=)",
		           SUBJECT_LABEL(&watch->subject),
		           timespan_format(watch->settings.rate_interval_us).text);
	}
}

void hang_check_note_failure(const struct watch *watch, const char *failure)
{
	pid_t tid = proc_live_thread(watch->proc_fd, watch->subject.pid);
	bool is_ending = tid < 0 || proc_is_exiting(watch->proc_fd, tid);
	watch->service->tally.failed_inspections += !is_ending;
	if (watch->schedule.failures == 0 && !is_ending)
		log_queued(LOG_WARNING, "cannot inspect %s: %s", SUBJECT_LABEL(&watch->subject), failure);
}
