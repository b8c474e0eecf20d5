#pragma once

#include "postmortem/crash-log.h"

/* Gives functions, lines and inlined calls to the native frames that lack them. `log` is where the report
 * came from, or NULL for a saved one. Returns whether any frame gained something. */
bool symbolise_report(struct report *report, const struct crash_log *log,
                      const struct symbol_options *options, const struct view *view);
