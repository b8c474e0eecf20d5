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

static unsigned gravity_of(const struct report *report)
{
	enum {
		HEALTHY,
		INCONCLUSIVE,
		FOUND
	};
	if (report->recovered)
		return HEALTHY;
	if (report->findings.count)
		return FOUND + report->findings.items[0].kind;
	return report->capture.partial ? INCONCLUSIVE : HEALTHY;
}

struct run_title render_title(const struct report *report, const struct render_options *options)
{
	struct run_title title = {.gravity = gravity_of(report)};
	if (options->format == FORMAT_HTML) {
		_cleanup_(outline_done) struct outline outline = outline_of(report, options);
		COPY_TEXT(title.text, phrase_headline(&outline));
	}
	return title;
}

void render_opening(const struct run_title *title, const struct render_options *options, FILE *out)
{
	if (options->format == FORMAT_HTML)
		html_begin_document(title->text, out);
}

bool render_sums_up(const struct render_options *options)
{
	return options->format == FORMAT_HTML;
}

void render_errors(const char *const *messages, size_t count, const struct render_options *options, FILE *out)
{
	if (options->format == FORMAT_HTML && count)
		html_list_errors(messages, count, out);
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
