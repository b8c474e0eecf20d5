#include "daemon/watching.h"

#include "daemon/act/action.h"
#include "daemon/common/log-queue.h"
#include "daemon/common/timer.h"
#include "daemon/inspect/hang-check.h"
#include "daemon/inspect/schedule.h"
#include "daemon/sample/pause.h"
#include "daemon/sample/sampler.h"

#define HEAP_READERS_MAX 8
/* The process of an earlier daemon's hang may be one that this daemon will never watch. */
#define RESUME_PATIENCE_US (30 * SEC)

/* From a digest to the outbox, and to Action=. */

static void take_digest(struct watching *watching, struct watch *watch, const struct digest *digest)
{
	_cleanup_(hang_news_done) struct hang_news news = hang_check_conclude(watch, digest);
	schedule_after_success(watch, news.begun.count > 0);
	heap_gauge_take_digest(&watch->heap, digest);

	FOREACH (hang, news.ended)
		outbox_add_recovery(watching->outbox, &watch->subject, hang, "its threads have moved on");
	if (news.begun.count) {
		struct pending_report pending = {
			.subject = watch->subject,
			.hangs = TAKE(news.begun, (struct record_list){0}),
			.report_fd = TAKE_FD(watch->inspector.report_fd),
		};
		outbox_add_report(watching->outbox, pending);
		if (watch->settings.spared_for_no_name)
			log_queued(
				LOG_WARNING,
				"no Action= follows for %s: the node has no name for its container, so a section with Container=, Pod= or Namespace= may be meant to spare it",
				SUBJECT_LABEL(&watch->subject));
	}
	/* Never for those new hangs: only for one whose report was stored before this inspection began. */
	action_take(watch);
	hang_check_log_omissions(watch, digest, &news);
}

static void take_failure(struct watch *watch, const char *failure)
{
	hang_check_note_failure(watch, failure);
	schedule_after_failure(watch);
}

static void start_inspections(struct watching *watching);

static void on_inspected(void *context, const struct digest *digest, const char *failure)
{
	struct watch *watch = context;
	struct watching *watching = watch->owner;
	watch->debugger = digest ? digest->debugger : 0;
	/* This also finds a process that is gone, whose pid the child may have met in another's hands. */
	pause_check(watch);
	if (!watch->pause && digest)
		take_digest(watching, watch, digest);
	else if (!watch->pause)
		take_failure(watch, failure);
	hang_check_end(watch);
	start_inspections(watching);
}

/* From samples to an inspection. */

static void start_inspections(struct watching *watching)
{
	while (!watching->service->stopping && !outbox_is_full(watching->outbox)) {
		struct watch *watch = schedule_take_next(&watching->watches);
		if (!watch)
			return;
		int r = hang_check_start(watch, on_inspected);
		if (r < 0)
			take_failure(watch, strerror(-r));
	}
}

static void gauge_heap(struct watching *watching, struct watch *watch)
{
	if (!watch->is_jvm || watch->pause || !heap_gauge_is_due(&watch->heap, watch->vigil.resident))
		return;
	unsigned readers = 0;
	FOREACH (other, watching->watches)
		readers += (*other)->heap.worker != NULL;
	if (readers < HEAP_READERS_MAX)
		heap_gauge_start(&watch->heap, &watching->service->workers, watch->subject.pid,
		                 watch->vigil.resident);
}

static int on_interval(sd_event_source *source, uint64_t when, void *context)
{
	struct watch *watch = context;
	action_follow_up(watch);
	lifetime_extend(&watch->site.lifetime, moment_now());
	if (monotonic_us() >= watch->rate_limit.quiet_until)
		watch_mention_unreported(watch);
	if (!pause_check(watch))
		sampler_pass(watch);
	gauge_heap(watch->owner, watch);
	if (schedule_consider(watch))
		start_inspections(watch->owner);
	timer_set(watch->service->event, &watch->timer, watch->settings.interval_us, on_interval, watch);
	return 0;
}

static void stop_sampling(struct watch *watch)
{
	schedule_withdraw(watch);
	hang_check_end(watch);
	watch->timer = sd_event_source_disable_unref(watch->timer);
	sampler_done(&watch->tracker);
	watch->pause = PAUSE_UNNAMED;
}

/* Applies the configuration, which may start or stop the sampling. */
static void configure(struct watch *watch)
{
	bool was_enabled = watch->settings.enabled;
	uint64_t old_interval_us = watch->settings.interval_us;
	watch_load_settings(watch);

	if (!watch->settings.enabled) {
		stop_sampling(watch);
		crash_site_close(&watch->site);
		vigil_done(&watch->vigil);
	} else if (!was_enabled) {
		on_interval(NULL, 0, watch);
		watch_search_earlier_logs(watch);
	} else if (watch->settings.interval_us != old_interval_us) {
		on_interval(NULL, 0, watch);
	}
}

void watching_reconfigure(struct watching *watching)
{
	FOREACH (watch, watching->watches) {
		/* The rules may have changed, so what was found harmless is in question again. */
		tracker_forget_judgements(&(*watch)->tracker);
		configure(*watch);
	}
}

/* The end of a process. */

/* Ends its hangs, with `how` in their recoveries, and frees it. */
static void retire(struct watching *watching, struct watch *watch, const char *how)
{
	FOREACH (hang, watch->hangs.open)
		if (hang->announced)
			outbox_add_recovery(watching->outbox, &watch->subject, &hang->record, how);
		else
			watch->rate_limit.unreported++;
	VECTOR_REMOVE_VALUE(&watching->watches, watch);
	stop_sampling(watch);
	watch_free(watch);
	start_inspections(watching);
}

static void on_process_end(struct watch *watch)
{
	struct watching *watching = watch->owner;
	if (service_is_pinned(watching->service))
		log_queued(LOG_INFO, "process %s has ended", SUBJECT_LABEL(&watch->subject));
	/* An end that Action= brought about is told by the recovery of the hang. */
	if (watch->action.signalled) {
		tally_death(&watching->service->tally, DEATH_BY_ACTION, &watch->subject);
	} else if (watch->settings.enabled) {
		struct ending ending = watch_ending(watch);
		autopsy_start(watching->autopsies, &watch->subject, &watch->site, &ending);
	}
	discovery_forget(&watching->discovery, watch->subject.pid);
	retire(watching, watch, watch->action.signalled ? "jhang ended the process" : "the process is gone");
}

/* A daemon for a few pids leaves the others' hangs to whichever daemon reported them. */
static void end_inherited_hangs(struct watching *watching)
{
	if (service_is_pinned(watching->service))
		return;
	for (size_t i = watching->inherited.count; i-- > 0;) {
		struct saved_hang *saved = &watching->inherited.items[i];
		if (subject_is_alive(&saved->subject))
			continue;
		outbox_add_recovery(watching->outbox, &saved->subject, &saved->record,
		                    "the process went away while it was not watched");
		VECTOR_REMOVE(&watching->inherited, saved);
	}
}

/* From discovery to a watch. */

static void tell_of_inherited(const struct watch *watch, const struct finding_brief *finding)
{
	/* An earlier run's stdout may be gone, as the log of a pod is. */
	if (watch->service->options->to_stdout)
		log_queued(LOG_INFO, "the hang of %s is already reported, and \"jhang %d\" shows it anew: %s",
		           SUBJECT_LABEL(&watch->subject), watch->subject.pid, finding->summary);
	else
		log_queued(LOG_INFO, "the hang of %s is already reported; see \"jhang info %s\"",
		           SUBJECT_LABEL(&watch->subject), finding->report_id);
}

static void inherit_hangs(struct saved_hangs *inherited, struct watch *watch)
{
	for (size_t i = inherited->count; i-- > 0;) {
		struct saved_hang *saved = &inherited->items[i];
		if (!subject_equal(&saved->subject, &watch->subject))
			continue;
		tell_of_inherited(watch, &saved->record.finding);
		hangs_restore(&watch->hangs, &saved->record);
		VECTOR_REMOVE(inherited, saved);
	}
}

/* Nothing is sampled until it is configured. */
static int add_watch(struct watching *watching, const struct subject *subject, struct watch **ret)
{
	int r = watch_new(watching->service, subject, on_process_end, watching, ret);
	if (r < 0)
		return r;
	inherit_hangs(&watching->inherited, *ret);
	VECTOR_ADD(&watching->watches, *ret);
	return 0;
}

static void update_watch(struct watch *watch, const struct probe_result *result)
{
	bool was_enabled = watch->settings.enabled;
	subject_update(&watch->subject, &result->subject);
	watch->is_jvm = result->is_jvm;
	watch->site.error_files = result->error_files;
	watch->site.stack_start = result->stack_start;
	configure(watch);
	if (!watch->settings.enabled || was_enabled)
		return;
	log_queued(LOG_INFO, "watching %s", SUBJECT_LABEL(&watch->subject));
	if (*result->error_files.refused)
		log_queued(LOG_WARNING,
		           "a crash of %s may be missed: its user may not read the options in %s",
		           SUBJECT_LABEL(&watch->subject), result->error_files.refused);
}

static bool on_probed(void *context, pid_t pid, const struct probe_result *result)
{
	struct watching *watching = context;
	struct watch *watch = watch_find(&watching->watches, pid);
	/* Its end is yet to be noticed, and the pid may be another's by now. */
	if (watch && proc_has_ended(watch->proc_fd, pid))
		return false;
	bool pinned = service_is_pinned(watching->service);
	if (!result->is_jvm && !pinned) {
		if (watch)
			retire(watching, watch, "the process has become another program");
		return true;
	}
	if (!watch && !pinned) {
		int r = add_watch(watching, &result->subject, &watch);
		if (r < 0 && r != -ESRCH && !TAKE(watching->told_of_failure, true))
			log_queued(LOG_WARNING, "cannot watch %s: %s%s", SUBJECT_LABEL(&result->subject),
			           strerror(-r), r == -EMFILE ? "; raise LimitNOFILE= or ulimit -n" : "");
	}
	if (!watch || !subject_equal(&watch->subject, &result->subject))
		return false;
	update_watch(watch, result);
	return true;
}

int watching_pin(struct watching *watching, pid_t pid, struct error *error)
{
	struct subject subject;
	int r = probe_pinned(pid, &subject, error);
	if (r < 0)
		return r;
	struct watch *watch = watch_find(&watching->watches, subject.pid);
	if (!watch && (r = add_watch(watching, &subject, &watch)) < 0)
		return error_set(error, r, "cannot watch process %d: %s", pid, strerror(-r));
	return 0;
}

void watching_discover(struct watching *watching)
{
	struct pid_vector watched = {0};
	FOREACH (watch, watching->watches)
		VECTOR_ADD(&watched, (*watch)->subject.pid);
	discovery_pass(&watching->discovery, &watched);
	free(watched.items);
	end_inherited_hangs(watching);
}

bool watching_is_resuming(const struct watching *watching)
{
	if (monotonic_us() - watching->started_at > RESUME_PATIENCE_US)
		return false;
	FOREACH (watch, watching->watches)
		if ((*watch)->hangs.open.count && !(*watch)->settings.enabled)
			return true;
	return watching->inherited.count && !service_is_pinned(watching->service);
}

void watching_init(struct watching *watching, struct service *service, struct outbox *outbox,
                   struct autopsies *autopsies)
{
	*watching = (struct watching){service, outbox, autopsies, .discovery = {service, on_probed, watching},
	                              .started_at = monotonic_us()};
}

void watching_done(struct watching *watching)
{
	FOREACH (watch, watching->watches) {
		stop_sampling(*watch);
		watch_free(*watch);
	}
	free(watching->watches.items);
	/* A counted crash may yet be stored, and its process is then looked for in this list. */
	watching->watches = (struct watch_list){0};
	free(watching->inherited.items);
	discovery_done(&watching->discovery);
}
