#include "postmortem/log-reader.h"

#include "analysis/crash.h"
#include "postmortem/callers.h"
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

static void drop_wrong_name(struct crash_log *log, const struct frame **frame)
{
	if (!*frame || !(*frame)->function || !map_get(&log->wrong_names, (uintptr_t)(*frame)->function))
		return;
	struct frame nameless = **frame;
	nameless.function = NULL;
	*frame = arena_copy(&log->report->arena, &nameless, 1, sizeof(nameless));
}

static void drop_wrong_names(struct crash_log *log)
{
	FOREACH (thread, log->report->threads)
		FOREACH (frame, thread->frames)
			drop_wrong_name(log, frame);
	if (log->crash)
		drop_wrong_name(log, &log->crash->frame);
}

static const char *fingerprint_without_caller(struct report *report, const struct finding *finding)
{
	struct thread *thread = &report->threads.items[0], whole = *thread;
	size_t caller = 1;
	while (caller + 1 < whole.frames.count && whole.frames.items[caller]->inlined)
		caller++;
	thread->frames.count -= caller;
	thread->frames.items =
		arena_copy(&report->arena, whole.frames.items + caller, thread->frames.count, sizeof(void *));
	thread->frames.items[0] = whole.frames.items[0];
	const char *fingerprint = crash_fingerprint(report, finding);
	*thread = whole;
	return fingerprint;
}

void crash_log_explain(struct crash_log *log, const struct symbol_options *options, const struct view *view)
{
	struct report *report = log->report;
	if (log->crash) {
		pid_t *tid = arena_copy(&report->arena, &report->threads.items[0].tid, 1, sizeof(*tid));
		VECTOR_ADD(&report->findings,
		           (struct finding){.kind = FINDING_CRASH, .threads = {tid, 1}, .crash = log->crash});
	}
	bool has_extra_caller = recover_from_link_register(log) && !can_unwind_log(log);
	symbolise_report(report, log, options, view);

	/* A frame without a name is hashed by its file's, which is random for a library from a jar. So the
	 * fingerprint keeps the wrong names, and leaves out a caller that only the link register gave. */
	struct finding *finding = log->crash ? &report->findings.items[0] : NULL;
	const char *fingerprint = NULL;
	if (finding)
		fingerprint = has_extra_caller ? fingerprint_without_caller(report, finding)
		                               : crash_fingerprint(report, finding);
	drop_wrong_names(log);
	if (finding) {
		crash_describe(report, finding);
		finding->fingerprint = fingerprint;
	}
}
