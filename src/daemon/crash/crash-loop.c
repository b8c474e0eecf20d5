#include "daemon/crash/crash-loop.h"

#include "base/text.h"
#include "daemon/common/inspector.h"
#include "daemon/common/log-queue.h"
#include "daemon/common/report-file.h"
#include "daemon/common/timer.h"

/* Each holds a report in memory. The crashes of any more are not folded. */
#define LOOPS_MAX 256
#define COUNTING_TIMEOUT_US (10 * SEC)

/* Some crashes, told by the report on the last. */
struct fold {
	struct pending_report last;
	unsigned count;
};
#define FOLD_EMPTY ((struct fold){.last.report_fd = -1})

/* One bug in one program. It is forgotten after an interval in which nothing had to be folded. */
struct crash_loop {
	struct crash_loops *loops;
	struct subject program;
	char fingerprint[sizeof((struct finding_brief){0}.fingerprint)];
	uint64_t first_crash_at; /* since boot */
	uint64_t interval_us;
	sd_event_source *timer;
	unsigned reported;         /* one by one */
	struct fold growing;       /* the crashes of this interval */
	struct fold leaving;       /* those of the last, until their count is in the report */
	struct inspector counting; /* writes the count into the report of the one that is leaving */
};

static void loop_free(struct crash_loop *loop)
{
	inspector_end(&loop->counting);
	pending_report_done(&loop->growing.last);
	pending_report_done(&loop->leaving.last);
	sd_event_source_disable_unref(loop->timer);
	free(loop);
}

static int write_count(void *context, const struct symbol_options *symbols, struct digest *digest,
                       struct report **ret)
{
	const struct fold *fold = &((struct crash_loop *)context)->leaving;
	int r = report_file_read(fold->last.report_fd, ret);
	if (r < 0)
		return error_set(&digest->error, r, "%s", strerror(-r));
	FOREACH (finding, (*ret)->findings)
		finding->count = fold->count;
	return 0;
}

static void send_leaving(struct crash_loop *loop, const char *failure)
{
	struct fold fold = TAKE(loop->leaving, FOLD_EMPTY);
	if (failure)
		log_queued(LOG_WARNING, "report %s stands for %u crashes, but cannot be made to say so: %s",
		           pending_report_finding(&fold.last)->report_id, fold.count, failure);
	loop->loops->on_due(loop->loops->context, fold.last);
}

static void flush(struct crash_loop *loop);

static void on_counted(void *context, const struct digest *digest, const char *failure)
{
	struct crash_loop *loop = context;
	if (digest) {
		closep(&loop->leaving.last.report_fd);
		loop->leaving.last.report_fd = TAKE_FD(loop->counting.report_fd);
	}
	inspector_end(&loop->counting);
	send_leaving(loop, failure);
	if (loop->loops->service->stopping)
		flush(loop);
}

static void flush(struct crash_loop *loop)
{
	if (!loop->growing.count || loop->leaving.count)
		return;
	loop->leaving = TAKE(loop->growing, FOLD_EMPTY);
	if (loop->leaving.count == 1) {
		send_leaving(loop, NULL);
		return;
	}
	loop->counting = (struct inspector){write_count, on_counted, loop, COUNTING_TIMEOUT_US,
	                                    .keep_fds = {loop->leaving.last.report_fd}};
	int r = inspector_start(&loop->counting, &loop->loops->service->workers);
	if (r < 0)
		send_leaving(loop, strerror(-r));
}

static int on_interval_end(sd_event_source *source, uint64_t when, void *context)
{
	struct crash_loop *loop = context;
	if (!loop->growing.count && !loop->leaving.count) {
		VECTOR_REMOVE_VALUE(&loop->loops->known, loop);
		loop_free(loop);
		return 0;
	}
	flush(loop);
	timer_set(loop->loops->service->event, &loop->timer, loop->interval_us, on_interval_end, loop);
	return 0;
}

static struct crash_loop *find_loop(const struct crash_loops *loops, const struct subject *subject,
                                    const char *fingerprint)
{
	FOREACH (loop, loops->known)
		if (streq((*loop)->fingerprint, fingerprint) &&
		    subject_same_program(&(*loop)->program, subject))
			return *loop;
	return NULL;
}

static void add_loop(struct crash_loops *loops, const struct subject *subject, const char *fingerprint,
                     uint64_t ended_at, uint64_t interval_us)
{
	struct crash_loop *loop = xcalloc(1, sizeof(*loop));
	*loop = (struct crash_loop){
		.loops = loops,
		.program = *subject,
		.first_crash_at = ended_at,
		.interval_us = interval_us,
		.reported = 1,
		.growing = FOLD_EMPTY,
		.leaving = FOLD_EMPTY,
		.counting.report_fd = -1,
	};
	COPY_TEXT(loop->fingerprint, fingerprint);
	timer_set(loops->service->event, &loop->timer, interval_us, on_interval_end, loop);
	VECTOR_ADD(&loops->known, loop);
}

static void fold_in(struct crash_loop *loop, struct pending_report pending)
{
	if (!loop->growing.count)
		log_queued(LOG_WARNING,
		           "%s keeps crashing; one entry with a count follows within %s (RateLimitBurst=)",
		           SUBJECT_LABEL(&pending.subject), timespan_format(loop->interval_us).text);
	pending_report_done(&loop->growing.last);
	loop->growing = (struct fold){pending, loop->growing.count + 1};
	if (log_shows_debug())
		log_queued(LOG_DEBUG, "the crash of %s is folded", SUBJECT_LABEL(&pending.subject));
}

void crash_loops_add(struct crash_loops *loops, struct pending_report pending, uint64_t ended_at)
{
	const struct subject *subject = &pending.subject;
	const char *fingerprint = pending_report_finding(&pending)->fingerprint;
	_cleanup_(settings_done) struct settings settings = service_settings(loops->service, subject);
	bool may_fold = settings.rate_burst && *fingerprint && !loops->service->stopping &&
	                pending.report_fd < service_fd_ceiling(loops->service);

	struct crash_loop *loop = find_loop(loops, subject, fingerprint);
	if (!loop && may_fold && loops->known.count < LOOPS_MAX)
		add_loop(loops, subject, fingerprint, ended_at, settings.rate_interval_us);
	/* JVMs that ran side by side are each an outage of their own. */
	bool is_repeat = loop && !subject_started_before(subject, loop->first_crash_at);
	if (is_repeat && may_fold && loop->reported >= settings.rate_burst) {
		fold_in(loop, pending);
		return;
	}
	if (is_repeat)
		loop->reported++;
	loops->on_due(loops->context, pending);
}

void crash_loops_flush(struct crash_loops *loops)
{
	FOREACH (loop, loops->known)
		flush(*loop);
}

bool crash_loops_pending(const struct crash_loops *loops)
{
	FOREACH (loop, loops->known)
		if ((*loop)->growing.count || (*loop)->leaving.count)
			return true;
	return false;
}

void crash_loops_done(struct crash_loops *loops)
{
	FOREACH (loop, loops->known) {
		if ((*loop)->leaving.count)
			send_leaving(*loop, "the daemon is stopping");
		(*loop)->leaving = TAKE((*loop)->growing, FOLD_EMPTY);
		if ((*loop)->leaving.count)
			send_leaving(*loop, "the daemon is stopping");
		loop_free(*loop);
	}
	free(loops->known.items);
}
