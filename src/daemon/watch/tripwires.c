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

/* Returns false if the standstill cannot be vouched for. */
static bool keep_watching(struct tripwires *tripwires, struct tripwires *earlier,
                          const struct standstill *standstill, bool may_set)
{
	struct tripwire tripwire = take_earlier(earlier, standstill);
	if (!tripwire.is_set && may_set && tripwires->count < TRIPWIRES_MAX)
		tripwire_set(&tripwire, standstill->tid, standstill->ends_at);
	if (!tripwire.is_set || tripwire_was_hit(&tripwire)) {
		tripwire_clear(&tripwire);
		return false;
	}
	VECTOR_ADD(tripwires, (struct standstill_tripwire){standstill->key, standstill->ends_at, tripwire});
	return true;
}

void tripwires_update(struct tripwires *tripwires, struct surveys *surveys, bool may_use_perf)
{
	_cleanup_(tripwires_done) struct tripwires earlier = TAKE(*tripwires, (struct tripwires){0});
	size_t kept = 0;
	FOREACH (standstill, surveys->standstills)
		if (!standstill->ends_at || keep_watching(tripwires, &earlier, standstill, may_use_perf))
			surveys->standstills.items[kept++] = *standstill;
	surveys->standstills.count = kept;
}

void tripwires_done(struct tripwires *tripwires)
{
	FOREACH (each, *tripwires)
		tripwire_clear(&each->tripwire);
	free(tripwires->items);
	*tripwires = (struct tripwires){0};
}
