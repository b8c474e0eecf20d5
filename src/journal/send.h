/* Writes reports to the journal. A send blocks while journald is stalled. */
#pragma once

#include "journal/confirm.h"
#include "model/report.h"

/* Where an entry went. Only journal_confirm can tell whether journald then stored it. */
enum {
	SENT_TO_JOURNALD,
	SENT_TO_STDERR, /* with a line that says why no journald took it */
};

/* One entry for the report. Returns where it went, or a negative errno. */
int journal_send_report(const struct report *report);
/* For a report that is old: it goes nowhere else, and its pid may be another process's by now. */
int journal_resend_report(const struct report *report);
struct entry_key journal_report_key(const struct report *report);

/* The end of a hang that was reported. */
struct recovery {
	struct process_info process;
	const char *report_id, *fingerprint;
	const char *summary; /* one line: what ended, after how long, and how */
};
int journal_send_recovery(const struct recovery *recovery);
struct entry_key journal_recovery_key(const struct recovery *recovery);
