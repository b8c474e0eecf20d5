/* The rule that a stall suggests. It must match the same stall in the next run of the program. */
#pragma once

#include "analysis/cause.h"

/* The configuration line that would silence a stall, or NULL if any would silence every thread. */
const char *cause_ignore_rule(struct arena *arena, const struct cause *cause);
