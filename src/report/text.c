/* The text report: the verdict, the stacks, then what a bug report needs to name. */
#include "report/details.h"
#include "report/formats.h"
#include "report/page.h"

#define LABEL_WIDTH 13

static void print_detail_lines(struct page *page, const struct detail_lines *lines)
{
	FOREACH (line, *lines) {
		if (line->label)
			page_printf(page, STYLE_FAINT, "%s:", line->label);
		page_pad(page, LABEL_WIDTH);
		page_put(page, STYLE_PLAIN, line->text);
		page_end_line(page);
	}
}

static void print_details(struct page *page)
{
	bool brief = page->outline.options->brief;
	_cleanup_(vector_done) struct detail_lines details = details_of(&page->outline);
	_cleanup_(vector_done) struct detail_lines build_ids = details_build_ids(&page->outline);
	if (!brief || build_ids.count)
		page_end_line(page);
	if (!brief)
		print_detail_lines(page, &details);
	print_detail_lines(page, &build_ids);
}

void render_text(const struct report *report, const struct render_options *options, FILE *out)
{
	struct page page = {.outline = outline_of(report, options), .out = out};
	outline_group(&page.outline);
	print_verdict(&page);
	if (options->note) {
		page_end_line(&page);
		page_put(&page, STYLE_PLAIN, options->note);
		page_end_line(&page);
	}
	print_threads(&page);
	print_details(&page);
	outline_done(&page.outline);
}
