/* Writes reports to the journal. A send blocks while journald is stalled. */
#pragma once

#include "model/report.h"

/* Whether a journald listens. libsystemd reports success when none does. */
bool journal_is_available(void);

/* One entry for the report. Where no journald takes it, it goes to stderr with a line that says so, and the
 * result is 0 all the same: a negative errno means that it is stored nowhere. */
int journal_send_report(const struct report *report);

/* The end of a hang that was reported. */
struct recovery {
	struct process_info process;
	const char *report_id, *fingerprint;
	const char *summary; /* one line: what ended, after how long, and how */
};
int journal_send_recovery(const struct recovery *recovery);
