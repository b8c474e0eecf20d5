#include "daemon/common/digest.h"

#include "base/text.h"
#include "model/idioms.h"

struct tid_range digest_add_tids(struct digest *digest, const pid_t *tids, size_t count)
{
	struct tid_range range = {digest->tid_count, MIN(count, DIGEST_TIDS_MAX - digest->tid_count)};
	for (size_t i = 0; i < range.count; i++)
		digest->tids[digest->tid_count++] = tids[i];
	return range;
}

struct tid_list digest_tids(const struct digest *digest, struct tid_range range)
{
	if ((uint64_t)range.first + range.count > DIGEST_TIDS_MAX)
		return (struct tid_list){0};
	return (struct tid_list){(pid_t *)digest->tids + range.first, range.count};
}

void digest_describe(struct digest *digest, const struct report *report)
{
	digest->oom = report->oom;
	digest->heap_used = report->process.heap_used;
	digest->heap_max = report->process.heap_max;
	if (!report->findings.count)
		return;
	digest->findings.count = MIN(report->findings.count, DIGEST_FINDINGS_MAX);
	digest->findings_omitted = report->findings.count - digest->findings.count;
	const struct finding *finding = report->findings.items;
	FOREACH (out, digest->findings) {
		out->brief = (struct finding_brief){finding->kind, finding->progress, finding->duration_us};
		COPY_TEXT(out->brief.report_id, report->id);
		COPY_TEXT(out->brief.fingerprint, finding->fingerprint);
		COPY_TEXT(out->brief.summary, finding->summary);
		out->cause = finding->cause;
		out->has_plain_stall = finding->has_plain_stall;
		out->threads = digest_add_tids(digest, finding->threads.items, finding->threads.count);
		out->blocked = digest_add_tids(digest, finding->blocked.items, finding->blocked.count);
		finding++;
	}
	FOREACH (thread, report->threads)
		if (thread_serves_debugger(thread))
			digest->debugger = thread->tid;
}

void finding_brief_sanitise(struct finding_brief *brief)
{
	brief->kind = MIN((unsigned)brief->kind, FINDING_CRASH);
	brief->report_id[sizeof(brief->report_id) - 1] = '\0';
	brief->fingerprint[sizeof(brief->fingerprint) - 1] = '\0';
	brief->summary[sizeof(brief->summary) - 1] = '\0';
}

void digest_sanitise(struct digest *digest)
{
	digest->error.message[sizeof(digest->error.message) - 1] = '\0';
	digest->findings.count = MIN(digest->findings.count, DIGEST_FINDINGS_MAX);
	FOREACH (finding, digest->findings) {
		finding_brief_sanitise(&finding->brief);
		finding->cause = MIN((unsigned)finding->cause, CAUSE_KINDS - 1);
	}
	digest->standstills.count = MIN(digest->standstills.count, DIGEST_STANDSTILLS_MAX);
}
