/* Whether something outside holds a process, so that the stillness of its threads is no hang. */
#pragma once

#include "daemon/watch/watch.h"

/* Returns whether it is held just now. If so, watch->pause says why until the next pass of the sampler. */
bool pause_check(struct watch *watch);
