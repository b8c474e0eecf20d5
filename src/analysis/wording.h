/* The one-line summaries of findings. */
#pragma once

#include "analysis/cause.h"

const char *summarise_deadlock(struct arena *arena, const struct cause *cause);
const char *summarise_abandoned(struct arena *arena, const struct cause *cause);
const char *summarise_stall(struct arena *arena, const struct cause *cause);
