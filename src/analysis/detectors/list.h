/* What counts as a hang. */
#pragma once

#include "analysis/conclusion.h"

/* Ends with NULL. */
extern const struct detector *const all_detectors[];
