#include "stack/sharing.h"

#include "base/hash.h"

static void list_frames(struct arena *arena, const struct snapshot_thread *thread, struct frame_list *ret)
{
	FOREACH (frame, thread->stack)
		ret->count += stack_frame_calls(frame)->count;
	if (!ret->count)
		return;
	const struct frame **next = ret->items = arena_alloc(arena, ret->count, sizeof(*ret->items));
	FOREACH (frame, thread->stack)
		FOREACH (call, *stack_frame_calls(frame))
			*next++ = *call;
}

/* Stacks that differ only in the sizes of their frames have the same list. */
static struct frame_list shared_list(struct snapshot *snapshot, const struct snapshot_thread *thread)
{
	uint64_t key = HASH_START;
	FOREACH (frame, thread->stack)
		key = hash_mix(key, (uintptr_t)stack_frame_calls(frame));
	struct frame_list *list;
	if (!MAP_RECALL(&snapshot->shared_frames, key, list))
		list_frames(&snapshot->report->arena, thread, list);
	return *list;
}

static uint64_t hash_frame(const struct stack_frame *frame)
{
	uint64_t hash = hash_mix(hash_mix(HASH_START, (uintptr_t)stack_frame_calls(frame)), frame->pc);
	return hash_mix(hash_mix(hash, frame->offset), frame->fp_slot_offset) + frame->in_heap;
}

void stack_share(struct snapshot *snapshot, struct snapshot_thread *thread)
{
	uint64_t key = HASH_START;
	FOREACH (frame, thread->stack)
		key = hash_mix(key, hash_frame(frame));
	struct shared_stack *shared;
	if (!MAP_RECALL(&snapshot->shared_stacks, key, shared))
		shared->list = shared_list(snapshot, thread);
	if (shared->users++) {
		free(thread->stack.items);
	} else {
		VECTOR_SHRINK(&thread->stack);
		shared->frames = thread->stack;
	}
	thread->stack = shared->frames;
	thread->shared = shared;
	thread->model.frames = shared->list;
}
