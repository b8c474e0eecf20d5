#include "model/tids.h"

#include "base/vector.h"

bool tid_list_has(const struct tid_list *list, pid_t tid)
{
	FOREACH (member, *list)
		if (*member == tid)
			return true;
	return false;
}

void tid_set_done(struct tid_set *set)
{
	map_done(&set->members);
	set->count = 0;
}

bool tid_set_has(const struct tid_set *set, pid_t tid)
{
	return map_get(&set->members, tid);
}

bool tid_set_add(struct tid_set *set, pid_t tid)
{
	static char present;
	if (tid_set_has(set, tid))
		return false;
	map_put(&set->members, tid, &present);
	set->count++;
	return true;
}

void tid_set_remove(struct tid_set *set, pid_t tid)
{
	if (!tid_set_has(set, tid))
		return;
	map_put(&set->members, tid, NULL);
	set->count--;
}
