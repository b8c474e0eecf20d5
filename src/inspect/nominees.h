/* A watcher's first question: does any thread that it nominated wait for something that matters? */
#pragma once

#include "inspect/look.h"

/* Looks at the nominated threads and their chains, then at the surveyed ones, and returns those to follow. If
 * there are none, the rest of the process needs no look. The caller frees the set. */
struct tid_set look_at_nominees(struct looker *looker);
