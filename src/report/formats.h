/* The renderers behind report_render. */
#pragma once

#include "report/options.h"

void render_text(const struct report *report, const struct render_options *options, FILE *out);
void render_json(const struct report *report, const struct render_options *options, FILE *out);
void render_jstack(const struct report *report, const struct render_options *options, FILE *out);
void render_dot(const struct report *report, const struct render_options *options, FILE *out);
void render_html(const struct report *report, const struct render_options *options, FILE *out);
