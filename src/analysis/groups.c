#include "analysis/groups.h"

void thread_groups_add(struct thread_groups *groups, uint64_t key, struct observed *thread)
{
	struct observed_vector *group;
	if (!MAP_RECALL(&groups->by_key, key, group))
		VECTOR_ADD(&groups->all, group);
	VECTOR_ADD(group, thread);
}

void thread_groups_done(struct thread_groups *groups)
{
	FOREACH (group, groups->all)
		free((*group)->items);
	free(groups->all.items);
	map_done(&groups->by_key);
}
