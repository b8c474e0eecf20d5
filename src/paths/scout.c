#include "paths/scout.h"

#include "base/hash.h"
#include "paths/thread-code.h"

#define FRAME_STEPS_MAX 3000
/* Enough for a guard's destructor in a build that inlines nothing. */
#define CALL_DEPTH_MAX 4
/* Beyond the first call, only a function that is given a pointer that is known is worth following. */
#define BLIND_CALL_DEPTH_MAX 1

struct scout {
	struct thread_code code;
	const struct sought_lock *lock;
	const struct kept_frame *frame;
};

static uint64_t key_of(const struct sought_lock *family, uint64_t address)
{
	return hash_number(hash_number((uintptr_t)family->code, family->word_size), address);
}

static enum reaction visit(struct explorer *explorer, struct path *path, const struct event *event)
{
	struct scout *scout = (struct scout *)explorer;
	struct lock_use use = lock_use_in(scout->lock, path, event);
	if (use.kind == USE_RELEASES && value_address(use.address))
		map_put(&scout->code.thread->kept->releases, key_of(scout->lock, use.address.number),
		        (void *)scout->frame);
	if (event->kind != EVENT_CALL)
		return GO_ON;
	bool has_argument = value_address(path->cpu.registers[cpu_argument_registers[0]]);
	return use.kind || event->depth >= (has_argument ? CALL_DEPTH_MAX : BLIND_CALL_DEPTH_MAX) ? SKIP_CALL
	                                                                                          : GO_ON;
}

const struct kept_frame *scout_for_release(struct program *program, const struct snapshot_thread *thread,
                                           const struct sought_lock *lock)
{
	struct kept_stack *kept = thread->kept;
	uint64_t searched = key_of(lock, 0);
	if (map_get(&kept->releases, searched))
		return map_get(&kept->releases, key_of(lock, lock->address));

	struct scout scout = {.lock = lock};
	thread_code_init(&scout.code, program, thread);
	scout.code.explorer.visit = visit;
	size_t family_frames = lock_code_frames(lock->code, thread);
	FOREACH (frame, kept->frames) {
		if (frame->index < family_frames)
			continue;
		struct path start;
		thread_code_start(&scout.code, frame, &start);
		scout.frame = frame;
		scout.code.explorer.steps_left = FRAME_STEPS_MAX;
		explore(&scout.code.explorer, &start, frame->caller_sp);
	}
	if (program->steps_left)
		map_put(&kept->releases, searched, kept);
	return map_get(&kept->releases, key_of(lock, lock->address));
}
