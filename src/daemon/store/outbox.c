#include "daemon/store/outbox.h"

#include "base/text.h"
#include "daemon/common/log-queue.h"
#include "daemon/common/timer.h"
#include "daemon/store/delivery.h"
#include "daemon/store/kept.h"
#include "model/names.h"

#define OUTBOX_MAX 256
#define DELIVERY_TIMEOUT_US (10 * SEC)
#define RETRY_MIN_US (500 * MSEC)
#define RETRY_MAX_US (8 * SEC)
/* A report that cannot be read back must not hold up those behind it. */
#define LOADS_MAX 5
/* Nor must a recovery that journald keeps dropping. */
#define DROPS_MAX 10
/* A journald that has gone away is most likely restarting. */
#define JOURNAL_PATIENCE_US MINUTE

/* One entry, and how the tries to write it have gone. */
struct parcel {
	struct pending_report pending; /* for a recovery, one hang and no report */
	char summary[1024];            /* of a recovery */
	size_t written;                /* how much of its text is on stdout */
	unsigned failures, failed_loads, drops;
	bool was_dropped; /* at the last try */
	bool told_unstored;
	uint64_t queued_at;
};

static bool is_report(const struct parcel *parcel)
{
	return parcel->pending.report_fd >= 0;
}

static const struct finding_brief *first_finding(const struct parcel *parcel)
{
	return pending_report_finding(&parcel->pending);
}

static int deliver(void *context, void *answer)
{
	const struct outbox *outbox = context;
	const struct parcel *parcel = outbox->parcels.items[0];
	const struct finding_brief *finding = first_finding(parcel);
	struct delivery delivery = {
		.options = outbox->service->options,
		.state_fd = outbox->state->dir_fd,
		.report_fd = parcel->pending.report_fd,
		.recovery = {subject_process(&parcel->pending.subject), finding->report_id,
	                     finding->fingerprint, parcel->summary},
		.skip = parcel->written,
		.tried_before = parcel->failures > 0,
		.wait_for_journal =
			outbox->journal_seen && monotonic_us() - parcel->queued_at < JOURNAL_PATIENCE_US,
	};
	delivery_run(&delivery, answer);
	return EXIT_SUCCESS;
}

static void note_hangs(const struct outbox *outbox, const struct pending_report *pending)
{
	/* What went to stderr for want of a journal cannot be looked up, so the next run should say it again.
	 */
	if (pending->post_mortem || (!outbox->journal_seen && !outbox->service->options->to_stdout))
		return;
	FOREACH (hang, pending->hangs) {
		int r = state_save(outbox->state, &pending->subject, hang);
		if (r < 0) {
			log_queued(LOG_WARNING, "cannot note report %s, so a restart will repeat it: %s",
			           hang->finding.report_id, strerror(-r));
			return;
		}
	}
}

static void remove_parcel(struct outbox *outbox, struct parcel *parcel)
{
	VECTOR_REMOVE_VALUE(&outbox->parcels, parcel);
	pending_report_done(&parcel->pending);
	free(parcel);
}

/* Takes it out of the outbox, and hands a report over to what follows. */
static void finish(struct outbox *outbox, struct parcel *parcel)
{
	if (!is_report(parcel)) {
		state_remove(outbox->state, &parcel->pending.hangs.items[0]);
		remove_parcel(outbox, parcel);
		return;
	}
	VECTOR_REMOVE_VALUE(&outbox->parcels, parcel);
	if (parcel->pending.stored)
		note_hangs(outbox, &parcel->pending);
	outbox->handed_over++;
	outbox->on_written(outbox->context, parcel->pending);
	free(parcel);
}

static void discard(struct outbox *outbox, struct parcel *parcel, const char *why)
{
	log_queued(LOG_ERR, "an entry about %s is not stored, since %s: %s",
	           SUBJECT_LABEL(&parcel->pending.subject), why,
	           is_report(parcel) ? first_finding(parcel)->summary : parcel->summary);
	remove_parcel(outbox, parcel);
}

static void tell_unstored(const struct outbox *outbox, const struct parcel *parcel, const char *why,
                          int error)
{
	_cleanup_(freep) char *folder = kept_folder_path(outbox->state->path);
	log_queued(LOG_ERR,
	           "the report on %s is stored nowhere, and no Action= follows until it is: %s, and "
	           "%s cannot take it (%s). It says: %s",
	           SUBJECT_LABEL(&parcel->pending.subject), why, folder,
	           error == -EDQUOT ? "it is full; remove some reports" : strerror(-error),
	           first_finding(parcel)->summary);
}

/* Stores a report in the state directory, and returns whether it could. */
static bool keep(struct outbox *outbox, struct parcel *parcel, const char *why)
{
	if (!is_report(parcel) || outbox->service->options->to_stdout)
		return false;
	int r = resend_later(outbox->resender, &parcel->pending, why);
	if (r < 0 && !TAKE(parcel->told_unstored, true))
		tell_unstored(outbox, parcel, why, r);
	parcel->pending.stored = r >= 0;
	return r >= 0;
}

/* So that an entry which the journal does not take delays no other JVM's report and action. */
static void keep_those_behind(struct outbox *outbox)
{
	for (size_t i = 1; i < outbox->parcels.count;) {
		struct parcel *parcel = outbox->parcels.items[i];
		if (keep(outbox, parcel, "the journal is not taking entries"))
			finish(outbox, parcel);
		else
			i++;
	}
}

static void send_next(struct outbox *outbox);

/* A journald that drops the end of a hang may only be filtering by priority, and still take a report. */
static bool first_gives_way(const struct outbox *outbox)
{
	const struct parcel *first = outbox->parcels.items[0];
	return !is_report(first) && first->was_dropped;
}

static void send_first_report(struct outbox *outbox)
{
	struct parcel **parcels = outbox->parcels.items;
	for (size_t i = 1; i < outbox->parcels.count; i++) {
		struct parcel *parcel = parcels[i];
		if (!is_report(parcel))
			continue;
		memmove(parcels + 1, parcels, i * sizeof(struct parcel *));
		parcels[0] = parcel;
		send_next(outbox);
		return;
	}
}

/* For when the first entry has failed. */
static void serve_those_behind(struct outbox *outbox)
{
	if (!first_gives_way(outbox))
		keep_those_behind(outbox);
	else if (!outbox->worker)
		send_first_report(outbox);
}

static int on_retry(sd_event_source *source, uint64_t when, void *outbox)
{
	send_next(outbox);
	return 0;
}

static void retry_later(struct outbox *outbox, const char *failure)
{
	struct parcel *parcel = outbox->parcels.items[0];
	if (parcel->failures++ == 0)
		log_queued(LOG_WARNING, "cannot write to %s (%s); the entry waits and will be tried again",
		           outbox->service->options->to_stdout ? "stdout" : "the journal", failure);
	uint64_t delay = timer_backoff(RETRY_MIN_US, parcel->failures - 1, RETRY_MAX_US);
	timer_set(outbox->service->event, &outbox->retry, delay, on_retry, outbox);
	serve_those_behind(outbox);
}

static const char *describe_failure(const struct delivery_result *result, int status)
{
	switch (result->outcome) {
	case DELIVERY_DROPPED:
		return "journald dropped it";
	case DELIVERY_UNCONFIRMED:
		return "the journal cannot be read to confirm it";
	case DELIVERY_TO_STDERR:
		return "no journald took it";
	default:
		return result->error ? strerror(result->error) : worker_failure(status);
	}
}

/* Returns whether the parcel has left the outbox. */
static bool settle(struct outbox *outbox, struct parcel *parcel, const struct delivery_result *result)
{
	if (result->outcome == DELIVERY_STORED) {
		parcel->pending.stored = true;
		resend_soon(outbox->resender);
		finish(outbox, parcel);
		return true;
	}
	const char *why = describe_failure(result, 0);
	if (result->outcome == DELIVERY_FAILED)
		why = result->loaded ? "journald does not answer" : "it could not be loaded to be sent";
	/* Another try could only write these a second time. */
	bool written = result->outcome == DELIVERY_UNCONFIRMED || result->outcome == DELIVERY_TO_STDERR;
	parcel->was_dropped = result->outcome == DELIVERY_DROPPED;
	parcel->drops += parcel->was_dropped;

	if (keep(outbox, parcel, why) || written)
		finish(outbox, parcel);
	else if (!result->loaded && ++parcel->failed_loads >= LOADS_MAX)
		discard(outbox, parcel, "it cannot be read back");
	else if (parcel->drops >= DROPS_MAX && (!is_report(parcel) || outbox_is_full(outbox)))
		discard(outbox, parcel, why);
	else
		return false;
	return true;
}

static void on_delivered(void *context, int status, void *answer)
{
	struct outbox *outbox = context;
	const struct delivery_result *result = answer;
	struct parcel *parcel = outbox->parcels.items[0];
	outbox->worker = NULL;
	outbox->journal_seen |= result->journal_seen;
	parcel->written += result->written;
	log_queue_hold(false);

	if (result->error == EPIPE && outbox->service->options->to_stdout) {
		log_queued(LOG_ERR, "nothing reads stdout any more; stopping");
		sd_event_exit(outbox->service->event, EXIT_FAILURE);
	} else if (settle(outbox, parcel, result)) {
		send_next(outbox);
	} else {
		retry_later(outbox, describe_failure(result, status));
	}
}

static void send_next(struct outbox *outbox)
{
	if (!outbox->parcels.count || outbox->worker ||
	    sd_event_get_state(outbox->service->event) == SD_EVENT_FINISHED)
		return;
	struct worker_spec spec = {
		.work = deliver,
		.done = on_delivered,
		.context = outbox,
		.answer_size = sizeof(struct delivery_result),
		.memory_cap = INSPECT_MEMORY_CAP,
		.timeout_us = DELIVERY_TIMEOUT_US,
		.keep_fds = {outbox->parcels.items[0]->pending.report_fd, outbox->state->dir_fd},
	};
	outbox->worker = worker_start(&outbox->service->workers, &spec);
	if (outbox->worker)
		log_queue_hold(true);
	else
		retry_later(outbox, strerror(errno));
}

static void add_parcel(struct outbox *outbox, struct pending_report pending, const char *summary)
{
	struct parcel *parcel = xcalloc(1, sizeof(*parcel));
	*parcel = (struct parcel){pending, .queued_at = monotonic_us()};
	COPY_TEXT(parcel->summary, summary);
	VECTOR_ADD(&outbox->parcels, parcel);
	if (outbox->parcels.count == 1)
		send_next(outbox);
	else if (outbox->parcels.items[0]->failures)
		serve_those_behind(outbox);
}

void outbox_add_report(struct outbox *outbox, struct pending_report pending)
{
	add_parcel(outbox, pending, NULL);
}

void outbox_add_recovery(struct outbox *outbox, const struct subject *subject, const struct hang_record *hang,
                         const char *how)
{
	const char *kind = hang->finding.kind == FINDING_ABANDONED
	                           ? "wait for an abandoned lock"
	                           : name_of(&finding_kind_names, hang->finding.kind);
	_cleanup_(freep) char *summary =
		xasprintf("the %s ended after about %s: %s. It was: %s", kind,
	                  timespan_format(monotonic_us() - hang->began_at).text, how, hang->finding.summary);
	struct pending_report pending = {*subject, .report_fd = -1};
	VECTOR_ADD(&pending.hangs, *hang);
	add_parcel(outbox, pending, summary);
}

size_t outbox_count(const struct outbox *outbox)
{
	return outbox->parcels.count;
}

bool outbox_is_full(const struct outbox *outbox)
{
	size_t reports = outbox->handed_over;
	FOREACH (parcel, outbox->parcels)
		reports += is_report(*parcel);
	return reports >= OUTBOX_MAX;
}

void outbox_release(struct outbox *outbox)
{
	outbox->handed_over--;
}

void outbox_done(struct outbox *outbox)
{
	log_queue_hold(false);
	while (outbox->parcels.count) {
		struct parcel *parcel = outbox->parcels.items[0];
		if (!keep(outbox, parcel, "the daemon is stopping")) {
			discard(outbox, parcel, "the daemon is stopping");
			continue;
		}
		note_hangs(outbox, &parcel->pending);
		remove_parcel(outbox, parcel);
	}
	free(outbox->parcels.items);
	sd_event_source_disable_unref(outbox->retry);
}
