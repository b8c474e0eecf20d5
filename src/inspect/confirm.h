/* The second read that turns a deadlock, an abandoned lock or a crash into a proof. */
#pragma once

#include "inspect/look.h"

/* Looks again at whatever looks grave, and gives each thread that bears it out the number of its round.
 * `round` counts on from one call to the next. */
void confirm_grave(struct looker *looker, enum look_flags flags, unsigned *round);
