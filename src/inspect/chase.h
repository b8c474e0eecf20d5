/* Takes threads that were running: asleep if they can be caught so, and stopped only if they cannot. */
#pragma once

#include "inspect/look.h"

VECTOR_TYPE(surveyed_vector, struct surveyed *);

void chase_running(struct looker *looker, const struct surveyed_vector *threads, bool may_stop);
