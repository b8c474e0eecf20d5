#pragma once

#include "analysis/pool-history.h"
#include "model/report.h"

/* Gives the report the figures of the pools that the last reading had. */
void pool_figures_add(struct report *report, const struct pool_histories *histories);
