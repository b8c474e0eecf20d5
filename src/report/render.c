#include "report/render.h"

#include "report/formats.h"

void report_render(const struct report *report, const struct render_options *options, FILE *out)
{
	static typeof(&report_render) const renderers[] = {
		[FORMAT_TEXT] = render_text,
		[FORMAT_JSON] = render_json,
		[FORMAT_JSTACK] = render_jstack,
		[FORMAT_DOT] = render_dot,
	};
	renderers[options->format](report, options, out);
}
