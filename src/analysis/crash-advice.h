#pragma once

#include "model/report.h"

/* What the evidence says and no more, then the next tool. `stack` starts at the frame that crashed. */
const char *crash_advice(struct report *report, const struct crash *crash, const struct frame *const *stack,
                         size_t depth);
