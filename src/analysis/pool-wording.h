/* The summaries of findings that have a pool or a queue in them. */
#pragma once

#include "analysis/conclusion.h"

/* The cause's first thread must be one of those in the commonest place. */
const char *summarise_pool(struct arena *arena, const struct cause *cause);
const char *summarise_pool_cycle(struct arena *arena, const struct cause *cause);

/* Adds the other pools that the cause holds up. The conclusion must be complete. */
const char *summary_with_pools_behind(struct arena *arena, const struct conclusion *conclusion,
                                      const struct cause *cause, const char *summary);
