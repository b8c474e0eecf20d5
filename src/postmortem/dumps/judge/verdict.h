/* From the dumps of one process to its report. */
#pragma once

#include "postmortem/dumps/judge/history.h"

/* The report points into the dumps' set, and must be freed before that. `has_java_beside` is as in caveats.h.
 */
struct report *history_report(const struct history *history, bool has_java_beside);
