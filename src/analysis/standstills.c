#include "analysis/standstills.h"

void standstills_done(struct standstills *standstills)
{
	map_done(&standstills->earlier);
	map_done(&standstills->places);
	free(standstills->noted.items);
}

uint64_t standstill_note(struct standstills *standstills, uint64_t key, uint64_t mark, pid_t tid)
{
	if (!standstills)
		return 0;
	size_t *place;
	if (!MAP_RECALL(&standstills->places, key, place)) {
		*place = standstills->noted.count;
		VECTOR_ADD(&standstills->noted, (struct standstill){0});
	}
	const struct standstill *earlier = map_get(&standstills->earlier, key);
	uint64_t age_us = earlier && earlier->mark == mark ? earlier->age_us : 0;
	standstills->noted.items[*place] = (struct standstill){key, mark, age_us, tid};
	return age_us;
}
