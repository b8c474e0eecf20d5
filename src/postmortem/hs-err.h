/* HotSpot's fatal error logs. Nothing is taken from their environment, arguments or system properties. */
#pragma once

#include "postmortem/crash-log.h"

/* Whether this is the line that says what happened, with which a log starts. */
bool hs_err_starts_at(const char *line);

/* Reads the log that starts at that line into a new `log`, and returns the index of the line after it. */
size_t hs_err_parse(const struct lines *lines, size_t start, log_start_test *other_starts_at,
                    struct crash_log *log);
