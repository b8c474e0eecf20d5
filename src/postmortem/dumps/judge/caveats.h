/* What the dumps cannot show, and how to take better ones. */
#pragma once

#include "postmortem/dumps/judge/history.h"

/* Adds the warnings to a report that has its findings. `has_window` says whether the dumps could show a
 * stall, and `has_java_beside` whether Java dumps were given too, for a history of native ones. */
void caveats_add(struct report *report, const struct history *history, bool has_window, bool has_java_beside);
