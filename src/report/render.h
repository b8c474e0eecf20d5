/* A report in each output format. */
#pragma once

#include "report/options.h"

/* JSON takes one line. HTML is only the report's part of a page. */
void report_render(const struct report *report, const struct render_options *options, FILE *out);

/* The reports of one run go between an opening and a closing, with a separator between each two. */
struct run_title {
	char text[256];
	unsigned gravity; /* the higher, the better it stands for the whole run */
};
struct run_title render_title(const struct report *report, const struct render_options *options);
void render_opening(const struct run_title *title, const struct render_options *options, FILE *out);
/* Whether the opening speaks of all reports and errors, so that the reports had better wait for it. */
bool render_sums_up(const struct render_options *options);
/* Follows the opening, in a format that is read far from the run's stderr. */
void render_errors(const char *const *messages, size_t count, const struct render_options *options,
                   FILE *out);
void render_separator(const struct render_options *options, FILE *out);
void render_closing(const struct render_options *options, FILE *out);
