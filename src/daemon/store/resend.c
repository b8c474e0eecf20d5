#include "daemon/store/resend.h"

#include "daemon/common/log-queue.h"
#include "daemon/common/timer.h"
#include "daemon/store/delivery.h"
#include "daemon/store/kept.h"

#define DELAY_MIN_US SEC
#define DELAY_MAX_US (15 * MINUTE)
#define ROUND_TIMEOUT_US MINUTE
/* A full journal should not be sent every report. */
#define FAILURES_PER_ROUND 3

static int resend_all(void *context, void *answer)
{
	const struct resender *resender = context;
	_cleanup_(vector_done) struct kept_reports reports = {0};
	kept_list(resender->state->dir_fd, &reports);
	unsigned failures = 0;
	for (size_t i = 0; i < reports.count && failures < FAILURES_PER_ROUND; i++) {
		const struct kept_report *report = &reports.items[(resender->first + i) % reports.count];
		failures += !delivery_resend(resender->state->dir_fd, report->id);
	}
	return EXIT_SUCCESS;
}

static int on_due(sd_event_source *source, uint64_t when, void *context);

static void schedule(struct resender *resender)
{
	_cleanup_(vector_done) struct kept_reports reports = {0};
	kept_list(resender->state->dir_fd, &reports);
	if (!reports.count || resender->service->stopping)
		return;
	uint64_t delay = timer_backoff(DELAY_MIN_US, resender->rounds, DELAY_MAX_US);
	timer_set(resender->service->event, &resender->timer, delay, on_due, resender);
}

static void on_round_done(void *context, int status, void *answer)
{
	struct resender *resender = context;
	resender->worker = NULL;
	/* The journal may never take some, and they must not hold up the rest. */
	resender->first += FAILURES_PER_ROUND;
	schedule(resender);
}

static int on_due(sd_event_source *source, uint64_t when, void *context)
{
	struct resender *resender = context;
	struct worker_spec spec = {
		.work = resend_all,
		.done = on_round_done,
		.context = resender,
		.memory_cap = INSPECT_MEMORY_CAP,
		.timeout_us = ROUND_TIMEOUT_US,
		.keep_fds = {resender->state->dir_fd},
	};
	resender->rounds++;
	resender->worker = worker_start(&resender->service->workers, &spec);
	if (!resender->worker)
		schedule(resender);
	return 0;
}

void resend_soon(struct resender *resender)
{
	resender->rounds = 0;
	if (!resender->worker)
		schedule(resender);
}

int resend_later(struct resender *resender, const struct pending_report *pending, const char *why)
{
	const char *id = pending_report_finding(pending)->report_id;
	int r = kept_add(resender->state->dir_fd, id, pending->report_fd);
	if (r < 0)
		return r;
	_cleanup_(freep) char *path = kept_report_path(resender->state->path, id);
	log_queued(LOG_WARNING, "the report on %s is kept as %s, since %s", SUBJECT_LABEL(&pending->subject),
	           path, why);
	resend_soon(resender);
	return 0;
}

void resender_done(struct resender *resender)
{
	sd_event_source_disable_unref(resender->timer);
}
