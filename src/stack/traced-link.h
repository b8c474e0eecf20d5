#pragma once

#include "stack/cpu.h"

/* As recover_link, for a thread that is blocked in a function with no table. */
enum link traced_link(struct snapshot *snapshot, const struct native_site *site, struct memory *stack,
                      struct registers *registers);
