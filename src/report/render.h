/* A report in each output format. */
#pragma once

#include "report/options.h"

/* JSON takes one line. */
void report_render(const struct report *report, const struct render_options *options, FILE *out);
