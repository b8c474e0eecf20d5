#include "daemon/watch/tripwires.h"

/* Each takes a descriptor. */
#define TRIPWIRES_MAX 32

static struct tripwire take_earlier(struct tripwires *earlier, const struct standstill *standstill)
{
	FOREACH (each, *earlier)
		if (each->key == standstill->key && each->address == standstill->ends_at)
			return TAKE(each->tripwire, (struct tripwire){0});
	return (struct tripwire){0};
}

void tripwires_update(struct tripwires *tripwires, struct surveys *surveys, bool may_use_perf)
{
	_cleanup_(tripwires_done) struct tripwires earlier = TAKE(*tripwires, (struct tripwires){0});
	FOREACH (standstill, surveys->standstills) {
		if (!standstill->ends_at)
			continue;
		struct tripwire tripwire = take_earlier(&earlier, standstill);
		if (!tripwire.is_set && may_use_perf && tripwires->count < TRIPWIRES_MAX)
			tripwire_set(&tripwire, standstill->tid, standstill->ends_at);
		if (tripwire.is_set && tripwire_was_hit(&tripwire)) {
			tripwire_clear(&tripwire);
			*standstill = (struct standstill){standstill->key, .tid = standstill->tid};
		}
		if (tripwire.is_set)
			VECTOR_ADD(tripwires, (struct standstill_tripwire){standstill->key,
			                                                   standstill->ends_at, tripwire});
	}
}

void tripwires_done(struct tripwires *tripwires)
{
	FOREACH (each, *tripwires)
		tripwire_clear(&each->tripwire);
	free(tripwires->items);
	*tripwires = (struct tripwires){0};
}
