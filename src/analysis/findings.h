/* The end of an analysis: one finding for each cause, with the threads that queue behind it. */
#pragma once

#include "analysis/analysis.h"

/* Adds the findings and the notes to the report, which must have its threads. */
void analysis_conclude(const struct analysis *analysis);
