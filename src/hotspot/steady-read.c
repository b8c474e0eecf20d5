#include "hotspot/steady-read.h"

#include "base/timespan.h"

#define WALKS_MAX 4
#define POLL_US MSEC

static void spend_patience(struct steady_read *read)
{
	uint64_t now = monotonic_us();
	*read->patience_us -= MIN(*read->patience_us, now - TAKE(read->start_us, now));
}

bool steady_read_again(struct steady_read *read)
{
	/* A core file holds still, and no better instant will come. */
	bool is_live = target_is_live(read->vm->modules->target);
	if (read->walks++ == 0) {
		read->start_us = monotonic_us();
	} else {
		read->is_steady = !is_live || heap_guard_holds(read->vm, &read->guard);
		if (read->is_steady)
			return false;
		spend_patience(read);
		if (!*read->patience_us || read->walks > WALKS_MAX)
			return false;
	}

	read->guard = heap_guard_begin(read->vm);
	while (is_live && read->guard.collecting && *read->patience_us) {
		sleep_us(POLL_US);
		spend_patience(read);
		read->guard = heap_guard_begin(read->vm);
	}
	return true;
}
