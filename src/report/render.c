#include "report/render.h"

#include "base/utf8.h"
#include "report/formats.h"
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
		[FORMAT_TEXT] = render_text,
		[FORMAT_JSON] = render_json,
		[FORMAT_JSTACK] = render_jstack,
		[FORMAT_DOT] = render_dot,
	};
	if (report->recovered && options->format != FORMAT_JSON)
		render_recovery(report, options, out);
	else
		renderers[options->format](report, options, out);
}
