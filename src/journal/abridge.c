#include "journal/abridge.h"

#include "base/hash.h"

/* So many threads with one wait save more by sharing it than a second copy of their stack costs. */
#define CROWD_MIN 64
/* The first threads at fault are always written out, for readers that do not know same_stack_as. */
#define CULPRITS_IN_FULL 16

/* The frames inside it only carry out a wait, which the thread names anyway. */
static size_t innermost_program_frame(const struct thread *thread)
{
	for (size_t i = 0; i < thread->frames.count; i++)
		if (thread->frames.items[i]->origin == ORIGIN_APPLICATION)
			return i;
	return 0;
}

static void keep_frames(struct thread *thread, size_t first, size_t count, struct arena *arena)
{
	thread->frames.items += first;
	thread->frames.count = count;
	thread->holds.items =
		arena_copy(arena, thread->holds.items, thread->holds.count, sizeof(*thread->holds.items));
	FOREACH (held, thread->holds) {
		int frame = held->frame - (int)first;
		held->frame = frame >= 0 && (size_t)frame < count ? frame : -1;
	}
}

void excerpt_cut_stack(struct excerpt *excerpt, size_t frame_limit, struct arena *arena)
{
	struct thread *thread = &excerpt->thread;
	*thread = *excerpt->whole;
	if (thread->frames.count <= frame_limit)
		return;
	size_t first = 0;
	if (frame_limit < FRAMES_KEPT_MAX)
		first = MIN(innermost_program_frame(thread), thread->frames.count - frame_limit);
	keep_frames(thread, first, frame_limit, arena);
	thread->stack_note = frame_limit < FRAMES_KEPT_MAX
	                             ? "frames were left out to fit the journal"
	                             : "the outer frames were left out to fit the journal";
}

/* Of all that a reader may take from a model, but for the wait. */
static uint64_t hash_stack(struct map *known_frames, const struct thread *thread)
{
	uint64_t hash = hash_number(HASH_START, thread->role);
	hash = hash_number(hash_number(hash, thread->priority), thread->daemon);
	hash = hash_string(hash_string(hash, thread->state), thread->java_state);
	hash = hash_string(hash, thread->stack_note);
	FOREACH (frame, thread->frames)
		hash = hash_number(hash, frame_hash(known_frames, *frame) + (*frame)->inlined);
	return hash;
}

static uint64_t hash_whole_wait(uint64_t hash, const struct wait *wait)
{
	if (!wait)
		return hash_number(hash, 0);
	const uint64_t numbers[] = {wait->kind,      wait->address,  wait->owner_state, wait->owner,
	                            wait->owner_pid, wait->inferred, wait->timed};
	for (size_t i = 0; i < ELEMENTS(numbers); i++)
		hash = hash_number(hash, numbers[i]);
	hash = hash_bytes(hash, wait->owners.items, wait->owners.count * sizeof(pid_t));
	return hash_string(hash_string(hash_string(hash, wait->object), wait->module), wait->owner_name);
}

static void count_crowds(struct excerpt_list excerpts, struct map *sizes)
{
	_cleanup_(map_done) struct map known_frames = {0};
	FOREACH (excerpt, excerpts) {
		excerpt->stack_hash = hash_stack(&known_frames, &excerpt->thread);
		excerpt->crowd_hash = hash_whole_wait(excerpt->stack_hash, excerpt->thread.wait);
		size_t *size;
		MAP_RECALL(sizes, excerpt->crowd_hash, size);
		++*size;
	}
}

void excerpts_find_models(struct excerpt_list excerpts)
{
	_cleanup_(map_done) struct map crowd_sizes = {0}, models = {0};
	count_crowds(excerpts, &crowd_sizes);
	FOREACH (excerpt, excerpts) {
		const size_t *crowd_size = map_get(&crowd_sizes, excerpt->crowd_hash);
		bool in_full =
			excerpt->standing == STANDING_AT_FAULT && excerpt - excerpts.items < CULPRITS_IN_FULL;
		uint64_t key = *crowd_size >= CROWD_MIN ? excerpt->crowd_hash : excerpt->stack_hash;
		excerpt->model = in_full ? NULL : map_get(&models, key);
		/* A crash log may not give tids. */
		if (!excerpt->model && excerpt->thread.tid)
			map_put(&models, key, excerpt);
	}
}

struct thread excerpt_thread(const struct excerpt *excerpt, enum detail detail)
{
	struct thread thread = excerpt->thread;
	if (!excerpt->model || detail == DETAIL_FULL)
		return thread;
	thread.same_stack_as = excerpt->model->thread.tid;
	thread.frames.count = 0;
	if (detail >= DETAIL_SLIM) {
		thread.state = thread.java_state = thread.stack_note = NULL;
		thread.java_id = thread.priority = 0;
	}
	thread.same_wait = detail >= DETAIL_BARE && excerpt->crowd_hash == excerpt->model->crowd_hash;
	if (detail >= DETAIL_NAMELESS && thread.same_wait)
		thread.name = thread.virtual_thread = NULL;
	return thread;
}
