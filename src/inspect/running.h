/* Takes threads that were running: asleep if they can be caught so, else from a sample, and stopped only if
 * neither works. */
#pragma once

#include "inspect/looker.h"

/* Without `need_stacks`, a thread that is not soon caught asleep is taken with no stack. */
void look_at_running(struct looker *looker, const struct inspected_vector *threads, bool need_stacks);
