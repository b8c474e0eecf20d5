/* Android's tombstones. A line is recognised wherever its content starts, so that any of logcat's many
 * formats may stand before it. */
#pragma once

#include "postmortem/crash-log.h"

bool tombstone_starts_at(const char *line);

/* Reads the tombstone that starts at that line into a new `log`, and returns the index of the line after it.
 * Leaves log->report NULL if the lines turn out to hold none. */
size_t tombstone_parse(const struct lines *lines, size_t start, log_start_test *other_starts_at,
                       struct crash_log *log);
