#include "analysis/standstills.h"

#define GRACE_INSPECTIONS 2

void standstills_done(struct standstills *standstills)
{
	map_done(&standstills->earlier);
	map_done(&standstills->places);
	free(standstills->noted.items);
}

const struct standstill *standstill_earlier(const struct standstills *standstills, uint64_t key)
{
	return standstills ? map_get(&standstills->earlier, key) : NULL;
}

uint64_t standstill_note(struct standstills *standstills, uint64_t key, uint64_t mark, pid_t tid)
{
	if (!standstills)
		return 0;
	const struct standstill *earlier = standstill_earlier(standstills, key);
	size_t *place;
	if (!MAP_RECALL(&standstills->places, key, place)) {
		*place = standstills->noted.count;
		VECTOR_ADD(&standstills->noted, (struct standstill){0});
		standstills->missing -= earlier && earlier->grace;
	}
	struct standstill now = {key, mark, .tid = tid};
	if (earlier && earlier->mark == mark) {
		now.age_us = earlier->age_us;
		now.reported = earlier->reported;
	}
	standstills->noted.items[*place] = now;
	return now.age_us;
}

static struct standstill *find_noted(const struct standstills *standstills, uint64_t key)
{
	const size_t *place = standstills ? map_get(&standstills->places, key) : NULL;
	return place ? &standstills->noted.items[*place] : NULL;
}

void standstill_give_grace(struct standstills *standstills, uint64_t key)
{
	struct standstill *noted = find_noted(standstills, key);
	if (noted)
		noted->grace = GRACE_INSPECTIONS;
}

void standstill_end_at(struct standstills *standstills, uint64_t key, uint64_t address)
{
	struct standstill *noted = find_noted(standstills, key);
	if (noted)
		noted->ends_at = address;
}

void standstill_set_reported(struct standstills *standstills, uint64_t key)
{
	struct standstill *noted = find_noted(standstills, key);
	if (noted)
		noted->reported = true;
}

bool standstill_is_reported(const struct standstills *standstills, uint64_t key)
{
	const struct standstill *noted = find_noted(standstills, key);
	return noted && noted->reported;
}
