#include "pools/executors/schedule.h"

#include "hotspot/containers.h"
#include "hotspot/fields.h"
#include "locks/context.h"

void schedule_list_due(struct vm *vm, const struct schedule *schedule, int64_t now,
                       struct address_vector *due)
{
	size_t length = schedule->array ? array_length(vm, schedule->array) : 0;
	_cleanup_(vector_done) VECTOR(size_t) pending = {0};
	VECTOR_ADD(&pending, 0);
	while (pending.count && due->count < ELEMENTS_MAX) {
		size_t place = pending.items[--pending.count];
		if (place >= schedule->count || schedule->first + place >= length)
			continue;
		uint64_t task = array_reference(vm, schedule->array, schedule->first + place);
		/* These clocks may wrap. */
		if (!task || (int64_t)((uint64_t)schedule->time_of(vm, task) - (uint64_t)now) > 0)
			continue;
		VECTOR_ADD(due, task);
		VECTOR_ADD(&pending, 2 * place + 1);
		VECTOR_ADD(&pending, 2 * place + 2);
	}
}

void schedule_list_all(struct vm *vm, const struct schedule *schedule, struct address_vector *tasks)
{
	array_list_ring(vm, schedule->array, schedule->first, schedule->count, tasks);
}
