/* What a watcher remembers from one inspection to the next. No kernel counter shows that a pool has not
 * moved, so an inspection notes its state, and the watcher comes back a threshold later to compare. */
#pragma once

#include <sys/types.h>

#include "base/map.h"
#include "base/vector.h"

struct standstill {
	uint64_t key;    /* what stands still */
	uint64_t mark;   /* its state */
	uint64_t age_us; /* for how long inspections have found it so */
	pid_t tid;       /* a thread that the next inspection must look at to find it again, or 0 */
};
VECTOR_TYPE(standstill_vector, struct standstill);

/* A zeroed one is empty. */
struct standstills {
	struct map earlier;             /* from a key to the watcher's standstill */
	struct standstill_vector noted; /* by this inspection. The watcher forgets all others */
	struct map places;              /* from a key to its index there */
};

void standstills_done(struct standstills *standstills);

/* Notes a state, in place of any that this inspection noted for that key. Returns for how long earlier
 * inspections have found the same, which is 0 if `standstills` is NULL. */
uint64_t standstill_note(struct standstills *standstills, uint64_t key, uint64_t mark, pid_t tid);
