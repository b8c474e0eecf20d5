#pragma once

#include "analysis/crash-stack.h"

/* What the evidence says and no more, then the next tool. */
const char *crash_advice(struct report *report, const struct crash *crash, const struct crashed_stack *stack);
