/* A thread that computes through the whole window, inside one call. */
#pragma once

#include "analysis/analysis.h"

bool thread_is_busy(const struct analysis *analysis, const struct observed *thread);
/* The index of the innermost frame that it did not leave. */
size_t busy_call(const struct observed *thread);
const char *summarise_busy(struct arena *arena, const struct observed_vector *threads);
