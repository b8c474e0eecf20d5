#include "report/render.h"

#include "base/text.h"
#include "base/utf8.h"
#include "report/formats.h"
#include "report/html/document.h"
#include "report/phrases.h"

/* The end of a hang is one line, which in a graph can only be a comment. */
static void render_recovery(const struct report *report, const struct render_options *options, FILE *out)
{
	_cleanup_(arena_done) struct arena arena = {0};
	fputs(options->format == FORMAT_DOT ? "// " : "", out);
	fputs_printable(phrase_recovery(&arena, &report->process, report->recovered->summary), out);
	fputc('\n', out);
}

void report_render(const struct report *report, const struct render_options *options, FILE *out)
{
	static typeof(&report_render) const renderers[] = {
		[FORMAT_TEXT] = render_text, [FORMAT_JSON] = render_json, [FORMAT_JSTACK] = render_jstack,
		[FORMAT_DOT] = render_dot,   [FORMAT_HTML] = render_html,
	};
	if (report->recovered && options->format != FORMAT_JSON && options->format != FORMAT_HTML)
		render_recovery(report, options, out);
	else
		renderers[options->format](report, options, out);
}

struct run_title render_title(const struct report *first, const struct render_options *options)
{
	struct run_title title = {""};
	if (options->format == FORMAT_HTML) {
		_cleanup_(outline_done) struct outline outline = outline_of(first, options);
		COPY_TEXT(title.text, phrase_headline(&outline));
	}
	return title;
}

void render_opening(const struct run_title *title, const struct render_options *options, FILE *out)
{
	if (options->format == FORMAT_HTML)
		html_begin_document(title->text, out);
}

void render_separator(const struct render_options *options, FILE *out)
{
	if (options->format != FORMAT_JSON)
		fputc('\n', out);
}

void render_closing(const struct render_options *options, FILE *out)
{
	if (options->format == FORMAT_HTML)
		html_end_document(out);
}
