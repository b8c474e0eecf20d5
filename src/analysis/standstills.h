/* What a watcher remembers from one inspection to the next. No kernel counter shows that a pool has not
 * moved, so an inspection notes its state, and the watcher comes back a threshold later to compare. */
#pragma once

#include <sys/types.h>

#include "base/map.h"
#include "base/vector.h"

struct standstill {
	uint64_t key;     /* what stands still */
	uint64_t mark;    /* its state */
	uint64_t age_us;  /* for how long inspections have found it so */
	pid_t tid;        /* a thread that the next inspection must look at to find it again, or 0 */
	uint8_t grace;    /* how many inspections may fail to find it before it is forgotten */
	bool reported;    /* it was a finding, and its mark has not changed since */
	uint64_t ends_at; /* if not 0, it is over once that thread gets to this address */
};
VECTOR_TYPE(standstill_vector, struct standstill);

/* A zeroed one is empty. */
struct standstills {
	struct map earlier; /* from a key to the watcher's standstill */
	struct standstill_vector
		noted;     /* by this inspection. The watcher forgets the others, but for their grace */
	struct map places; /* from a key to its index there */
	size_t missing;    /* how many of the earlier ones are in their grace, and not yet noted */
};

void standstills_done(struct standstills *standstills);

/* What the watcher remembers under that key, or NULL. `standstills` may be NULL. */
const struct standstill *standstill_earlier(const struct standstills *standstills, uint64_t key);

/* Notes a state, in place of any that this inspection noted for that key. Returns for how long earlier
 * inspections have found the same, which is 0 if `standstills` is NULL. */
uint64_t standstill_note(struct standstills *standstills, uint64_t key, uint64_t mark, pid_t tid);
/* For one that was just noted and is seen only now and then: lets it outlast a few inspections that miss it.
 */
void standstill_give_grace(struct standstills *standstills, uint64_t key);
/* The same key again: sets its `ends_at`. */
void standstill_end_at(struct standstills *standstills, uint64_t key, uint64_t address);
/* The same key again: remembers that it is a finding, until its mark changes. */
void standstill_set_reported(struct standstills *standstills, uint64_t key);
bool standstill_is_reported(const struct standstills *standstills, uint64_t key);
