#include "daemon/outbox.h"

#include "base/text.h"
#include "daemon/delivery.h"
#include "daemon/notice.h"
#include "daemon/reaction.h"
#include "model/names.h"

#define OUTBOX_MAX 256
#define DELIVERY_TIMEOUT_US (10 * SEC)
#define RETRY_MAX_US (8 * SEC)
/* A report that cannot be read back must not hold up those behind it. */
#define LOADS_MAX 5
/* A journald that has gone away is most likely restarting. */
#define JOURNAL_PATIENCE_US MINUTE

struct parcel {
	struct dispatch dispatch; /* for a recovery, one hang and no report */
	char summary[1024];       /* of a recovery */
	size_t written;
	unsigned failures, failed_loads;
	uint64_t queued_at;
};

void dispatch_done(struct dispatch *dispatch)
{
	free(dispatch->hangs.items);
	closep(&dispatch->report_fd);
}

static int deliver(void *context, void *shared)
{
	const struct manager *manager = context;
	const struct parcel *parcel = manager->outbox.parcels.items[0];
	const struct finding_brief *finding = &parcel->dispatch.hangs.items[0].finding;
	struct delivery delivery = {
		.options = manager->options,
		.report_fd = parcel->dispatch.report_fd,
		.recovery = {subject_process(&parcel->dispatch.subject), finding->report_id,
	                     finding->fingerprint, parcel->summary},
		.skip = parcel->written,
		.wait_for_journal = manager->outbox.journal_seen &&
	                            monotonic_us() - parcel->queued_at < JOURNAL_PATIENCE_US,
	};
	return delivery_run(&delivery, shared);
}

static void on_stored(struct manager *manager, struct parcel *parcel)
{
	struct dispatch *dispatch = &parcel->dispatch;
	if (dispatch->report_fd < 0) {
		state_remove(&manager->state, &dispatch->hangs.items[0]);
		dispatch_done(dispatch);
		return;
	}
	/* What went to stderr for want of a journal cannot be looked up, so the next run should say it again.
	 */
	FOREACH (hang, dispatch->hangs) {
		int r = dispatch->post_mortem || !manager->outbox.journal_seen
		                ? 0
		                : state_save(&manager->state, &dispatch->subject, hang);
		if (r < 0)
			notice(LOG_WARNING, "cannot note report %s, so a restart will repeat it: %s",
			       hang->finding.report_id, strerror(-r));
	}
	reaction_start(manager, *dispatch);
}

static void send_next(struct manager *manager);

static int on_retry(sd_event_source *source, uint64_t when, void *manager)
{
	send_next(manager);
	return 0;
}

static void retry_later(struct manager *manager, const char *failure)
{
	struct parcel *parcel = manager->outbox.parcels.items[0];
	if (parcel->failures++ == 0)
		notice(LOG_WARNING, "cannot write to %s (%s); the entry is kept and will be tried again",
		       manager->options->to_stdout ? "stdout" : "the journal", failure);
	uint64_t delay = MIN(250 * MSEC << MIN(parcel->failures, 10), RETRY_MAX_US);
	timer_set(manager->event, &manager->outbox.retry, delay, on_retry, manager);
}

static void on_delivered(void *context, int status, void *shared)
{
	struct manager *manager = context;
	const struct delivery_result *result = shared;
	struct parcel *parcel = manager->outbox.parcels.items[0];
	manager->outbox.worker = NULL;
	manager->outbox.journal_seen |= result->journal_seen;
	parcel->written += result->written;
	notices_hold(false);

	if (result->error == EPIPE && manager->options->to_stdout) {
		notice(LOG_ERR, "nothing reads stdout any more; stopping");
		sd_event_exit(manager->event, EXIT_FAILURE);
		return;
	}
	if (status != EXIT_SUCCESS && (result->loaded || ++parcel->failed_loads < LOADS_MAX)) {
		retry_later(manager, result->error ? strerror(result->error) : worker_failure(status));
		return;
	}
	VECTOR_REMOVE(&manager->outbox.parcels, manager->outbox.parcels.items);
	if (status == EXIT_SUCCESS) {
		on_stored(manager, parcel);
	} else {
		notice(LOG_ERR, "the report on %s cannot be read back, and is not stored; it said: %s",
		       SUBJECT_LABEL(&parcel->dispatch.subject),
		       parcel->dispatch.hangs.items[0].finding.summary);
		dispatch_done(&parcel->dispatch);
	}
	free(parcel);
	send_next(manager);
}

static void send_next(struct manager *manager)
{
	if (!manager->outbox.parcels.count) {
		if (manager->stopping)
			sd_event_exit(manager->event, EXIT_SUCCESS);
		return;
	}
	struct worker_spec spec = {
		.work = deliver,
		.done = on_delivered,
		.context = manager,
		.shared_size = sizeof(struct delivery_result),
		.memory_cap = INSPECT_MEMORY_CAP,
		.timeout_us = DELIVERY_TIMEOUT_US,
		.keep_fds = {manager->outbox.parcels.items[0]->dispatch.report_fd},
	};
	manager->outbox.worker = worker_start(&manager->workers, &spec);
	if (manager->outbox.worker)
		notices_hold(true);
	else
		retry_later(manager, strerror(errno));
}

static void add_parcel(struct manager *manager, struct dispatch dispatch, const char *summary)
{
	struct parcel *parcel = xcalloc(1, sizeof(*parcel));
	*parcel = (struct parcel){dispatch, .queued_at = monotonic_us()};
	COPY_TEXT(parcel->summary, summary);
	VECTOR_ADD(&manager->outbox.parcels, parcel);
	if (manager->outbox.parcels.count == 1)
		send_next(manager);
}

void outbox_add_report(struct manager *manager, struct dispatch dispatch)
{
	add_parcel(manager, dispatch, NULL);
}

void outbox_add_recovery(struct manager *manager, const struct subject *subject,
                         const struct hang_record *hang, const char *how)
{
	const char *kind = hang->finding.kind == FINDING_ABANDONED
	                           ? "wait for an abandoned lock"
	                           : name_of(&finding_kind_names, hang->finding.kind);
	_cleanup_(freep) char *summary =
		xasprintf("the %s ended after about %s: %s. It was: %s", kind,
	                  timespan_format(monotonic_us() - hang->began_at).text, how, hang->finding.summary);
	struct dispatch dispatch = {*subject, .report_fd = -1};
	VECTOR_ADD(&dispatch.hangs, *hang);
	add_parcel(manager, dispatch, summary);
}

bool outbox_is_full(const struct manager *manager)
{
	return manager->outbox.parcels.count + manager->reactions.count >= OUTBOX_MAX;
}

void outbox_done(struct manager *manager)
{
	notices_hold(false);
	FOREACH (parcel, manager->outbox.parcels) {
		notice(LOG_WARNING, "stopping before this could be stored about %s: %s",
		       SUBJECT_LABEL(&(*parcel)->dispatch.subject),
		       *(*parcel)->summary ? (*parcel)->summary
		                           : (*parcel)->dispatch.hangs.items[0].finding.summary);
		dispatch_done(&(*parcel)->dispatch);
		free(*parcel);
	}
	free(manager->outbox.parcels.items);
	sd_event_source_disable_unref(manager->outbox.retry);
}
