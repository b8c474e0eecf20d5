#include "paths/scout.h"

#include "paths/thread-code.h"

/* Enough for a guard's destructor in a build that inlines nothing. */
#define CALL_STEPS_MAX 400
#define CALLS_MAX 64

struct scout {
	struct thread_code code;
	const struct sought_lock *lock;
	const struct kept_frame *frame;
	struct map entered; /* the frame's calls that were followed, by their return addresses */
	size_t calls;
};

static enum reaction visit(struct explorer *explorer, struct path *path, const struct event *event)
{
	struct scout *scout = (struct scout *)explorer;
	struct lock_use use = lock_use_in(scout->lock, path, event);
	if (use.kind == USE_RELEASES && value_address(use.address))
		map_put(&scout->code.thread->kept->releases, lock_family_key(scout->lock, use.address.number),
		        (void *)scout->frame);
	if (event->kind != EVENT_CALL)
		return GO_ON;
	if (use.kind || event->callee->kind != CALLEE_APPLICATION)
		return SKIP_CALL;
	if (event->depth)
		return GO_ON;
	if (map_get(&scout->entered, path->cpu.pc) || scout->calls++ >= CALLS_MAX)
		return SKIP_CALL;
	map_put(&scout->entered, path->cpu.pc, scout);
	return GO_ON;
}

const struct kept_frame *scout_for_release(struct program *program, const struct snapshot_thread *thread,
                                           const struct sought_lock *lock)
{
	struct kept_stack *kept = thread->kept;
	uint64_t searched = lock_family_key(lock, 0);
	if (map_get(&kept->releases, searched))
		return map_get(&kept->releases, lock_family_key(lock, lock->address));

	struct scout scout = {.lock = lock};
	thread_code_init(&scout.code, program, thread);
	scout.code.explorer.visit = visit;
	scout.code.explorer.call_steps = CALL_STEPS_MAX;
	size_t family_frames = lock_code_frames(lock->code, thread);
	FOREACH (frame, kept->frames) {
		if (frame->index < family_frames)
			continue;
		struct path start;
		thread_code_start(&scout.code, frame, &start);
		scout.frame = frame;
		scout.calls = 0;
		explore(&scout.code.explorer, &start, frame->caller_sp);
		map_done(&scout.entered);
	}
	if (program->steps_left)
		map_put(&kept->releases, searched, kept);
	return map_get(&kept->releases, lock_family_key(lock, lock->address));
}
