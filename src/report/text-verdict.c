/* The first screen of the text report. */
#include <inttypes.h>

#include "base/hash.h"
#include "base/text.h"
#include "report/page.h"

/* These keep the verdict on one screen; --all lifts them. */
#define FINDINGS_IN_FULL 2
#define FINDINGS_IN_ALL 6
#define CULPRIT_LINES 6
#define BLOCKED_LINES 3
#define WARNING_LINES 4
#define NOTE_LINES 3
#define PROSE_LENGTH_MAX 600
/* A longer entry overflows its column rather than push every line out. */
#define COLUMN_WIDTH_MAX 64

/* Threads that wait for the same thing. */
struct wait_line {
	VECTOR(const struct thread *) threads;
	const char *who, *activity, *owner;
};
VECTOR_TYPE(wait_lines, struct wait_line);

static void wait_lines_done(struct wait_lines *lines)
{
	FOREACH (line, *lines)
		free(line->threads.items);
	free(lines->items);
}

static void gather_waits(struct thread_set threads, struct wait_lines *lines)
{
	_cleanup_(map_done) struct map known = {0};
	*lines = (struct wait_lines){xcalloc(threads.count, sizeof(*lines->items))};
	FOREACH (thread, threads) {
		uint64_t hash = hash_string(wait_hash((*thread)->wait), (*thread)->state);
		struct wait_line *line = map_get(&known, hash) ?: &lines->items[lines->count++];
		map_put(&known, hash, line);
		VECTOR_ADD(&line->threads, *thread);
	}
}

static void word_line(struct outline *outline, struct wait_line *line)
{
	struct thread_set threads = {line->threads.items, line->threads.count};
	line->who = threads.count == 1 ? phrase_thread(outline, threads.items[0], false)
	                               : arena_printf(&outline->arena, "%zu threads %s", threads.count,
	                                              phrase_names(outline, threads, 2));
	line->activity = phrase_activity(outline, threads) ?: "is in an unknown state";
	line->owner = phrase_owner(outline, threads.items[0]->wait);
}

static size_t widen(size_t width, const char *text)
{
	return text_width(text) > COLUMN_WIDTH_MAX ? width : MAX(width, text_width(text));
}

static void print_waits(struct page *page, const struct tid_list *tids, size_t indent, size_t limit)
{
	_cleanup_(wait_lines_done) struct wait_lines lines;
	gather_waits(outline_threads(&page->outline, tids), &lines);
	size_t shown = page_quota(page, lines.count, limit), who_width = 0, activity_width = 0,
	       left = tids->count;
	for (struct wait_line *line = lines.items; line < lines.items + shown; line++) {
		word_line(&page->outline, line);
		who_width = widen(who_width, line->who);
		if (line->owner)
			activity_width = widen(activity_width, line->activity);
	}

	for (const struct wait_line *line = lines.items; line < lines.items + shown; line++) {
		page_pad(page, indent);
		page_put(page, STYLE_STRONG, line->who);
		page_pad(page, indent + who_width + 1);
		page_put(page, STYLE_LOCK, line->activity);
		const char *relation = line->owner ? phrase_relation(line->threads.items[0]->wait) : "";
		if (*relation) {
			page_put(page, STYLE_PLAIN, ",");
			page_pad(page, indent + who_width + activity_width + 3);
			page_put(page, STYLE_PLAIN, relation);
		}
		if (line->owner) {
			page_pad(page, 0);
			page_put(page, STYLE_STRONG, line->owner);
		}
		page_end_line(page);
		left -= line->threads.count;
	}
	if (left) {
		page_pad(page, indent);
		page_printf(page, STYLE_FAINT, "... and %s",
		            text_count(&page->outline.arena, left, "more thread"));
		page_end_line(page);
	}
}

static const char *clip_prose(struct page *page, const char *text)
{
	return page->outline.options->all ? text : text_clip(&page->outline.arena, text, PROSE_LENGTH_MAX);
}

static void print_label(struct page *page, const char *label)
{
	page_printf(page, STYLE_FAINT, "  %s:", label);
	page_pad(page, 11);
}

/* On one line, so that it can be copied. */
static void print_fact(struct page *page, const char *label, const char *text)
{
	if (!text)
		return;
	print_label(page, label);
	page_put(page, STYLE_PLAIN, clip_prose(page, text));
	page_end_line(page);
}

static void print_prose(struct page *page, const char *label, const char *text)
{
	if (!text)
		return;
	print_label(page, label);
	page_wrap(page, STYLE_PLAIN, clip_prose(page, text));
}

static const char *frame_and_place(struct outline *outline, const struct frame *frame)
{
	if (!frame)
		return NULL;
	const char *function = phrase_function(outline, frame), *location = phrase_location(outline, frame);
	return *location ? arena_printf(&outline->arena, "%s (%s)", function, location) : function;
}

static void print_crash(struct page *page, const struct crash *crash)
{
	struct arena *arena = &page->outline.arena;
	const char *signal = crash->signal;
	if (signal && crash->code)
		signal = arena_printf(arena, "%s (%s)", signal, crash->code);
	if (signal && crash->has_fault_address)
		signal = arena_printf(arena, "%s at address 0x%" PRIx64, signal, crash->fault_address);
	print_fact(page, "Signal", signal);
	print_prose(page, "Reason", crash->reason);
	print_fact(page, "Frame", frame_and_place(&page->outline, crash->frame));
	print_fact(page, "Java", frame_and_place(&page->outline, crash->java_frame));
	print_fact(page, "Log", crash->log_file);
	print_fact(page, "Core", crash->core_file);
}

static void print_headline(struct page *page, const struct finding *finding)
{
	const struct report *report = page->outline.report;
	enum style style = report->capture.partial ? STYLE_CAUTION : STYLE_GOOD;
	if (finding)
		style = finding->kind == FINDING_STALL ? STYLE_CAUTION : STYLE_GRAVE;
	page_put(page, style, phrase_verdict_word(report, finding));
	page_put(page, STYLE_STRONG, phrase_verdict_rest(&page->outline, finding));
	page_end_line(page);
}

static void print_ignore_rule(struct page *page, const struct finding *finding)
{
	if (!finding->ignore_rule)
		return;
	page_put(page, STYLE_FAINT, "  If this wait is expected, tell the daemon so in jhang.conf(5): ");
	page_put(page, STYLE_PLAIN, finding->ignore_rule);
	page_end_line(page);
}

static void print_finding(struct page *page, const struct finding *finding)
{
	print_headline(page, finding);
	page_end_line(page);
	/* The summary of a cycle of locks, or of a crash in a known place, would only repeat what follows. */
	if (finding->summary && (finding->kind != FINDING_DEADLOCK || finding->cause) &&
	    !(finding->crash && finding->crash->frame)) {
		page_pad(page, 2);
		page_wrap(page, STYLE_PLAIN, clip_prose(page, finding->summary));
		page_end_line(page);
	}
	if (finding->crash)
		print_crash(page, finding->crash);
	else
		print_waits(page, &finding->threads, 2, CULPRIT_LINES);
	if (finding->count > 1)
		print_fact(page, "Count",
		           arena_printf(&page->outline.arena,
		                        "the last of %u %s like this that share this report", finding->count,
		                        page->outline.report->oom ? "kills" : "crashes"));
	if (finding->blocked.count) {
		page_put(page, STYLE_FAINT, "  Blocked as a result:");
		page_end_line(page);
		print_waits(page, &finding->blocked, 4, BLOCKED_LINES);
	}
	if (finding->leads.count || finding->advice || finding->ignore_rule)
		page_end_line(page);
	FOREACH (lead, finding->leads)
		print_prose(page, "Lead", lead->summary);
	print_prose(page, "Advice", finding->advice);
	print_ignore_rule(page, finding);
}

static void print_rest_count(struct page *page, size_t left, const char *noun)
{
	if (!left)
		return;
	page_printf(page, STYLE_FAINT, "  ... and %zu more %s, which --all lists", left, noun);
	page_end_line(page);
}

static void print_findings(struct page *page)
{
	const struct report *report = page->outline.report;
	size_t in_full = page->outline.options->all ? report->findings.count
	                                            : MIN(report->findings.count, FINDINGS_IN_FULL);
	size_t shown = page_quota(page, report->findings.count, FINDINGS_IN_ALL);
	for (size_t i = 0; i < shown; i++) {
		const struct finding *finding = &report->findings.items[i];
		if (i > 0 && i <= in_full)
			page_end_line(page);
		if (i < in_full) {
			print_finding(page, finding);
			continue;
		}
		page_printf(page, STYLE_CAUTION, "Also %s: ", phrase_verdict_word(report, finding));
		page_put(page, STYLE_PLAIN, clip_prose(page, finding->summary ?: "see the stacks below"));
		page_end_line(page);
		print_ignore_rule(page, finding);
	}
	print_rest_count(page, report->findings.count - shown, "findings");
}

static void print_notes(struct page *page)
{
	const struct report *report = page->outline.report;
	size_t shown = page_quota(page, report->notes.count, NOTE_LINES);
	bool advised[CAUSE_KINDS] = {0};
	if (shown)
		page_end_line(page);
	for (const struct note *note = report->notes.items; shown && note < report->notes.items + shown;
	     note++) {
		const struct cause_traits *cause = cause_traits(note->cause);
		page_printf(page, STYLE_CAUTION, "Note (%s): ", cause->name);
		page_wrap(page, STYLE_PLAIN, clip_prose(page, note->summary ?: cause->headline));
		/* Beside a finding, that has the advice which counts. */
		if (!report->findings.count && !TAKE(advised[note->cause], true))
			print_prose(page, "Advice", cause->advice);
	}
	print_rest_count(page, report->notes.count - shown, "notes");
}

static void print_warnings(struct page *page)
{
	const struct capture_info *capture = &page->outline.report->capture;
	size_t shown = page_quota(page, capture->warnings.count, WARNING_LINES);
	if (shown)
		page_end_line(page);
	for (size_t i = 0; i < shown; i++) {
		page_put(page, STYLE_CAUTION, "Warning: ");
		page_wrap(page, STYLE_PLAIN, clip_prose(page, capture->warnings.items[i]));
	}
	print_rest_count(page, capture->warnings.count - shown, "warnings");
}

void print_verdict(struct page *page)
{
	if (page->outline.report->findings.count)
		print_findings(page);
	else
		print_headline(page, NULL);
	print_notes(page);
	print_warnings(page);
}
