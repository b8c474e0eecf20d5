#include "daemon/verdict.h"

#include "base/text.h"

struct tid_range verdict_add_tids(struct verdict *verdict, const pid_t *tids, size_t count)
{
	struct tid_range range = {verdict->tid_count, MIN(count, VERDICT_TIDS_MAX - verdict->tid_count)};
	for (size_t i = 0; i < range.count; i++)
		verdict->tids[verdict->tid_count++] = tids[i];
	return range;
}

struct tid_list verdict_tids(const struct verdict *verdict, struct tid_range range)
{
	if ((uint64_t)range.first + range.count > VERDICT_TIDS_MAX)
		return (struct tid_list){0};
	return (struct tid_list){(pid_t *)verdict->tids + range.first, range.count};
}

void verdict_describe(struct verdict *verdict, const struct report *report)
{
	if (!report->findings.count)
		return;
	verdict->findings.count = MIN(report->findings.count, VERDICT_FINDINGS_MAX);
	const struct finding *finding = report->findings.items;
	FOREACH (out, verdict->findings) {
		out->brief = (struct finding_brief){finding->kind, finding->progress, finding->duration_us};
		COPY_TEXT(out->brief.report_id, report->id);
		COPY_TEXT(out->brief.fingerprint, finding->fingerprint);
		COPY_TEXT(out->brief.summary, finding->summary);
		out->threads = verdict_add_tids(verdict, finding->threads.items, finding->threads.count);
		out->blocked = verdict_add_tids(verdict, finding->blocked.items, finding->blocked.count);
		finding++;
	}
	/* It lives for as long as the connection does. The kernel's name for it is cut short. */
	FOREACH (thread, report->threads)
		if (starts_with(thread->name, "JDWP Command Re"))
			verdict->debugger = thread->tid;
}

void finding_brief_sanitise(struct finding_brief *brief)
{
	brief->kind = MIN((unsigned)brief->kind, FINDING_CRASH);
	brief->report_id[sizeof(brief->report_id) - 1] = '\0';
	brief->fingerprint[sizeof(brief->fingerprint) - 1] = '\0';
	brief->summary[sizeof(brief->summary) - 1] = '\0';
}

void verdict_sanitise(struct verdict *verdict)
{
	verdict->error.message[sizeof(verdict->error.message) - 1] = '\0';
	verdict->findings.count = MIN(verdict->findings.count, VERDICT_FINDINGS_MAX);
	FOREACH (finding, verdict->findings)
		finding_brief_sanitise(&finding->brief);
}
