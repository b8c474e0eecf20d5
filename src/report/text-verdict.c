/* The first screen of the text report. */
#include "report/page.h"
#include "report/verdict.h"

#define FACT_COLUMN 11
/* A longer entry overflows its column rather than push every line out. */
#define COLUMN_WIDTH_MAX 64

static const struct verdict_room one_screen = {
	.findings_in_full = 2,
	.findings = 6,
	.culprit_lines = 6,
	.blocked_lines = 3,
	.notes = 3,
	.warnings = 4,
	.prose_length = 600,
};

static size_t widen(size_t width, const char *text)
{
	return text_width(text) > COLUMN_WIDTH_MAX ? width : MAX(width, text_width(text));
}

static void print_line(struct page *page, enum style style, const char *text)
{
	page_put(page, style, text);
	page_end_line(page);
}

static void print_waits(struct page *page, const struct passage *passage, size_t indent)
{
	size_t who_width = 0, activity_width = 0;
	FOREACH (line, passage->lines) {
		who_width = widen(who_width, line->who);
		if (line->owner)
			activity_width = widen(activity_width, line->activity);
	}

	FOREACH (line, passage->lines) {
		page_pad(page, indent);
		page_put(page, STYLE_STRONG, line->who);
		page_pad(page, indent + who_width + 1);
		page_put(page, STYLE_LOCK, line->activity);
		if (*line->relation) {
			page_put(page, STYLE_PLAIN, ",");
			page_pad(page, indent + who_width + activity_width + 3);
			page_put(page, STYLE_PLAIN, line->relation);
		}
		if (line->owner) {
			page_pad(page, 0);
			page_put(page, STYLE_STRONG, line->owner);
		}
		page_end_line(page);
	}
	if (passage->text) {
		page_pad(page, indent);
		print_line(page, STYLE_FAINT, passage->text);
	}
}

static void print_label(struct page *page, const char *label)
{
	page_printf(page, STYLE_FAINT, "  %s:", label);
	page_pad(page, FACT_COLUMN);
}

static void print_passage(struct page *page, const struct passage *passage)
{
	static const enum style styles[] = {
		[TONE_GOOD] = STYLE_GOOD, [TONE_CAUTION] = STYLE_CAUTION, [TONE_GRAVE] = STYLE_GRAVE};
	switch (passage->kind) {
	case PASSAGE_GAP:
		page_end_line(page);
		break;
	case PASSAGE_HEADLINE:
		page_put(page, styles[passage->tone], passage->label);
		print_line(page, STYLE_STRONG, passage->text);
		break;
	case PASSAGE_SUMMARY:
		page_pad(page, 2);
		page_wrap(page, STYLE_PLAIN, passage->text);
		break;
	case PASSAGE_CULPRITS:
		print_waits(page, passage, 2);
		break;
	case PASSAGE_BLOCKED:
		page_printf(page, STYLE_FAINT, "  %s:", passage->label);
		page_end_line(page);
		print_waits(page, passage, 4);
		break;
	case PASSAGE_FACT:
		print_label(page, passage->label);
		print_line(page, STYLE_PLAIN, passage->text);
		break;
	case PASSAGE_PROSE:
	case PASSAGE_ADVICE:
		print_label(page, passage->label);
		page_wrap(page, STYLE_PLAIN, passage->text);
		break;
	case PASSAGE_RULE:
		page_printf(page, STYLE_FAINT, "  %s: ", passage->label);
		print_line(page, STYLE_PLAIN, passage->text);
		break;
	case PASSAGE_ALSO:
		page_printf(page, STYLE_CAUTION, "%s: ", passage->label);
		print_line(page, STYLE_PLAIN, passage->text);
		break;
	case PASSAGE_NOTICE:
		page_printf(page, STYLE_CAUTION, "%s: ", passage->label);
		page_wrap(page, STYLE_PLAIN, passage->text);
		break;
	case PASSAGE_REST:
		page_printf(page, STYLE_FAINT, "  %s", passage->text);
		page_end_line(page);
		break;
	}
}

void print_verdict(struct page *page)
{
	_cleanup_(vector_done) struct passages passages = verdict_passages(&page->outline, &one_screen);
	FOREACH (passage, passages)
		print_passage(page, passage);
}
