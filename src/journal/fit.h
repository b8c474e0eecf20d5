/* Cuts a report down to a size that any journal takes. */
#pragma once

#include "report/render.h"

/* A small machine's journal files hold only a few megabytes, and journald drops a larger entry silently. */
#define JOURNAL_REPORT_MAX MIB

/* Returns a new string, without the last newline. */
char *render_to_string(const struct report *report, const struct render_options *options);

/* The report as JSON of at most `limit` bytes, in a new string, with a warning if it was cut. The threads of
 * findings share their stacks, then lose detail, then frames, before one of them is left out. Of the others,
 * idle ones go first. Only warnings or one finding that are too large by themselves can exceed the limit. */
char *report_json_within(const struct report *report, size_t limit, size_t *ret_omitted);
