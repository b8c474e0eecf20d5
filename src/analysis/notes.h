/* What deserves a look, and may be healthy. */
#pragma once

#include "analysis/waiters.h"

/* Adds the notes to the report, which must have its findings: a thread in one of those is in no note. */
void notes_add(const struct waiters *waiters);
