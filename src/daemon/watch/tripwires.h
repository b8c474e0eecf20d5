/* Between two inspections, only a tripwire shows that a thread which spins in one wait has not left it. */
#pragma once

#include "capture/perf.h"
#include "daemon/watch/surveys.h"

struct standstill_tripwire {
	uint64_t key, address;
	struct tripwire tripwire;
};
VECTOR_TYPE(tripwires, struct standstill_tripwire);

/* Gives each standstill that ends at an address a tripwire there. One whose tripwire was hit loses its mark
 * and its age. */
void tripwires_update(struct tripwires *tripwires, struct surveys *surveys, bool may_use_perf);

void tripwires_done(struct tripwires *tripwires);
