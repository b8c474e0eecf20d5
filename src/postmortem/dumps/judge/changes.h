/* What stood still and what moved over a history, in a sentence. */
#pragma once

#include "analysis/analysis.h"
#include "postmortem/dumps/judge/history.h"

/* NULL for a single dump. */
const char *changes_describe(const struct analysis *analysis, const struct history *history);
