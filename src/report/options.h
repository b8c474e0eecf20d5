/* How a report is to be shown. */
#pragma once

#include "model/report.h"

enum report_format {
	FORMAT_TEXT,
	FORMAT_JSON,
	FORMAT_JSTACK,
	FORMAT_DOT,
	FORMAT_HTML,
};

struct render_options {
	enum report_format format;
	bool colour;
	bool all;           /* fold and hide nothing */
	bool brief;         /* text: only the verdict and the threads at fault */
	const char *thread; /* a tid or a name: show only the threads that match */
	const char *note;   /* text and HTML: a line to put under the verdict */
	/* HTML: which input of the run, and which report of that. They keep the ids on one page apart. */
	size_t input_number, report_number;
};

/* Whether options->thread lets this thread be shown, and whether it lets any. */
bool render_selects(const struct thread *thread, const struct render_options *options);
bool render_selects_any(const struct report *report, const struct render_options *options);
