/* From the lines of a crash log in any format to a report. */
#pragma once

#include "postmortem/crash-log.h"

/* Reads the hs_err log or tombstone that starts at that line, if one does, into a zeroed `log`. Returns the
 * index of the next line to try. */
size_t crash_log_parse(const struct lines *lines, size_t start, struct crash_log *log);

/* Adds the finding, and names the frames from the binaries at hand. */
void crash_log_explain(struct crash_log *log, const struct symbol_options *options, const struct view *view);
