#include "locks/hotspot/held-monitors.h"

/* The index among the thread's frames of the outermost one that locked the object, or -1. */
static int locking_frame(struct vm *vm, const struct snapshot_thread *thread, uint64_t object)
{
	int found = -1, first = 0;
	FOREACH (frame, thread->stack) {
		uint64_t base = stack_frame_base(thread, frame);
		int inner = frame->java ? java_frame_find_lock(vm, frame->java, base, object) : -1;
		if (inner >= 0)
			found = first + inner;
		first += (int)stack_frame_calls(frame)->count;
	}
	return found;
}

/* The list doubles whenever its length is a power of two. */
static void add_held(struct snapshot *snapshot, struct thread *owner, struct held_monitor held)
{
	size_t count = owner->holds.count++;
	if ((count & (count - 1)) == 0) {
		struct held_monitor *more =
			arena_alloc(&snapshot->report->arena, MAX(2 * count, 1), sizeof(*more));
		if (count)
			memcpy(more, owner->holds.items, count * sizeof(*more));
		owner->holds.items = more;
	}
	owner->holds.items[count] = held;
}

void mark_held_monitors(struct snapshot *snapshot)
{
	_cleanup_(map_done) struct map by_tid = {0}, marked = {0};
	FOREACH (thread, snapshot->threads)
		map_put(&by_tid, (*thread)->model.tid, *thread);

	FOREACH (waiter, snapshot->threads) {
		const struct wait *wait = &(*waiter)->wait;
		struct snapshot_thread *owner = map_get(&by_tid, wait->owner);
		if (!(*waiter)->waits || wait->kind != WAIT_MONITOR || !owner ||
		    map_get(&marked, wait->address))
			continue;
		/* It won the monitor after its own stack was read. */
		if (owner->waits && owner->wait.kind == WAIT_MONITOR && owner->wait.address == wait->address)
			continue;
		map_put(&marked, wait->address, owner);

		add_held(snapshot, &owner->model,
		         (struct held_monitor){wait->object, wait->address,
		                               locking_frame(snapshot->vm, owner, wait->address)});
	}
}
