#include "daemon/store/delivery.h"

#include <limits.h>
#include <sys/file.h>

#include "daemon/common/report-file.h"
#include "daemon/store/kept.h"

static void print_recovery(const struct recovery *recovery, const struct render_options *options, FILE *out)
{
	struct report report = {
		.id = recovery->report_id,
		.time_us = realtime_us(),
		.process = recovery->process,
		.recovered = &(struct recovered){recovery->fingerprint, recovery->summary},
	};
	report_render(&report, options, out);
}

/* In pieces that a pipe takes whole or not at all, so that the next try knows where to go on. */
static int print_rest(const struct delivery *delivery, const struct report *report,
                      struct delivery_result *result)
{
	_cleanup_(freep) char *text = NULL;
	size_t size = 0;
	FILE *out = open_memstream(&text, &size);
	if (!out)
		return negative_errno();
	struct render_options options = {.format = delivery->options->format};
	if (report)
		report_render(report, &options, out);
	else
		print_recovery(&delivery->recovery, &options, out);
	if (fclose(out) != 0)
		return negative_errno();

	for (size_t at; (at = delivery->skip + result->written) < size;) {
		ssize_t written =
			TEMP_FAILURE_RETRY(write(STDOUT_FILENO, text + at, MIN(size - at, PIPE_BUF)));
		if (written < 0)
			return negative_errno();
		result->written += written;
	}
	result->outcome = DELIVERY_STORED;
	return 0;
}

bool delivery_resend(int state_fd, const char *id)
{
	_cleanup_(report_freep) struct report *report = NULL;
	_cleanup_(closep) int fd = kept_open(state_fd, id);
	if (fd < 0)
		return fd == -ENOENT;
	/* Another child, or another daemon, may be sending it too. */
	if (flock(fd, LOCK_EX) < 0 || report_file_read(fd, &report) < 0)
		return false;

	struct entry_key key = journal_report_key(report);
	enum entry_fate fate = journal_confirm(&key);
	if (fate == ENTRY_MISSING && journal_resend_report(report) >= 0)
		fate = journal_confirm(&key);
	if (fate == ENTRY_STORED)
		kept_remove(state_fd, id);
	return fate == ENTRY_STORED;
}

static int take_fate(enum entry_fate fate, struct delivery_result *result)
{
	static const enum delivery_outcome outcomes[] = {
		[ENTRY_STORED] = DELIVERY_STORED,
		[ENTRY_MISSING] = DELIVERY_DROPPED,
		[ENTRY_PENDING] = DELIVERY_FAILED,
		[ENTRY_UNREADABLE] = DELIVERY_UNCONFIRMED,
	};
	result->outcome = outcomes[fate];
	return fate == ENTRY_PENDING ? -ETIMEDOUT : 0;
}

static int send_entry(const struct delivery *delivery, const struct report *report)
{
	return report ? journal_send_report(report) : journal_send_recovery(&delivery->recovery);
}

static int send_to_journal(const struct delivery *delivery, const struct report *report,
                           struct delivery_result *result)
{
	result->journal_seen = journal_is_available();
	if (!result->journal_seen && delivery->wait_for_journal)
		return -ECONNREFUSED;
	struct entry_key key =
		report ? journal_report_key(report) : journal_recovery_key(&delivery->recovery);
	if (result->journal_seen && delivery->tried_before) {
		enum entry_fate fate = journal_confirm(&key);
		if (fate == ENTRY_STORED || fate == ENTRY_PENDING)
			return take_fate(fate, result);
	}
	/* The end of a hang should not come before its report. */
	if (result->journal_seen && !report)
		delivery_resend(delivery->state_fd, key.id);

	int r = send_entry(delivery, report);
	if (r == SENT_TO_JOURNALD)
		return take_fate(journal_confirm(&key), result);
	if (r == SENT_TO_STDERR)
		result->outcome = DELIVERY_TO_STDERR;
	return r;
}

void delivery_run(const struct delivery *delivery, struct delivery_result *result)
{
	_cleanup_(report_freep) struct report *report = NULL;
	int r = delivery->report_fd < 0 ? 0 : report_file_read(delivery->report_fd, &report);
	result->loaded = r >= 0;
	if (result->loaded && delivery->options->to_stdout)
		r = print_rest(delivery, report, result);
	else if (result->loaded)
		r = send_to_journal(delivery, report, result);
	result->error = r < 0 ? -r : 0;
	/* Last, so that a journald which blocks cannot keep the entry from being stored. */
	if (delivery->options->copy_to_journal && result->outcome == DELIVERY_STORED &&
	    journal_is_available())
		send_entry(delivery, report);
}
