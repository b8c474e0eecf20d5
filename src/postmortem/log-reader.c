#include "postmortem/log-reader.h"

#include "analysis/crash.h"
#include "postmortem/hs-err.h"
#include "postmortem/symbolise.h"
#include "postmortem/tombstone.h"

size_t crash_log_parse(const struct lines *lines, size_t start, struct crash_log *log)
{
	if (hs_err_starts_at(lines->items[start]))
		return hs_err_parse(lines, start, tombstone_starts_at, log);
	if (tombstone_starts_at(lines->items[start]))
		return tombstone_parse(lines, start, hs_err_starts_at, log);
	return start + 1;
}

void crash_log_explain(struct crash_log *log, const struct symbol_options *options, const struct view *view)
{
	struct report *report = log->report;
	if (log->crash) {
		pid_t *tid = arena_copy(&report->arena, &report->threads.items[0].tid, 1, sizeof(*tid));
		VECTOR_ADD(&report->findings,
		           (struct finding){.kind = FINDING_CRASH, .threads = {tid, 1}, .crash = log->crash});
	}
	symbolise_report(report, log, options, view);
	FOREACH (finding, report->findings)
		crash_describe(report, finding);
}
