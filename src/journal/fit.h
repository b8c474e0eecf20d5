/* Cuts a report down to a size that any journal takes. */
#pragma once

#include "report/render.h"

/* A small machine's journal files hold only a few megabytes, and journald drops a larger entry silently. */
#define JOURNAL_REPORT_MAX MIB

/* Returns a new string, without the last newline. */
char *render_to_string(const struct report *report, const struct render_options *options);

/* The report as JSON of at most `limit` bytes, in a new string. Idle threads go first, then those that only
 * repeat another's stack, and the threads at fault last; the JSON has a warning that says so. Only findings
 * and warnings that are too large by themselves can leave it over the limit. */
char *report_json_within(const struct report *report, size_t limit, size_t *ret_omitted);
