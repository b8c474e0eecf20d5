#include "loops/rings.h"

#include "base/hash.h"
#include "base/text.h"
#include "hotspot/heap-guard.h"
#include "hotspot/heap.h"
#include "loops/in-hand.h"
#include "loops/links.h"
#include "model/idioms.h"

/* A loop may call equals, hashCode or a body of its own, and a sample may land there. */
#define FRAMES_SEARCHED 16
#define STOPS_MAX 16
#define CHAIN_ENTRIES_MAX 16384
#define TREE_ENTRIES_MAX 512
/* For all the threads of one look. */
#define ENTRIES_PER_LOOK 100000
/* Links that are read one by one while a healthy thread changes them can seem to form a ring. */
#define REREADS 6

struct ring {
	const struct link *link;
	const char *caller; /* the application's method that walks it, if that is inlined in the frame */
};

/* An entry that a search has reached. */
struct step {
	uint64_t entry;
	size_t from; /* the index of the step that led to it */
};
VECTOR_TYPE(step_vector, struct step);

static uint64_t follow(struct vm *vm, const struct link *link, size_t field, uint64_t entry)
{
	return link->fields[field] ? object_reference(vm, entry, link->entry, link->fields[field]) : 0;
}

static bool leads_to(struct vm *vm, const struct link *link, uint64_t from, uint64_t to)
{
	return follow(vm, link, 0, from) == to || follow(vm, link, 1, from) == to;
}

/* Returns whether the links lead back to the first step. If so, the last step is that entry again. */
static bool search(struct wait_context *context, const struct link *link, struct step_vector *steps)
{
	struct vm *vm = context->snapshot->vm;
	_cleanup_(map_done) struct map reached = {0};
	size_t *spent, limit = link->fields[1] ? TREE_ENTRIES_MAX : CHAIN_ENTRIES_MAX;
	RECALL(context, "entries searched", 0, spent);
	/* Once the budget is spent, a thread still gets enough for the usual ring. */
	if (*spent >= ENTRIES_PER_LOOK)
		limit = 16;

	for (size_t at = 0; at < MIN(steps->count, limit); at++, ++*spent) {
		for (size_t field = 0; field < LINK_FIELDS_MAX; field++) {
			uint64_t next = follow(vm, link, field, steps->items[at].entry);
			if (!next || map_get(&reached, next))
				continue;
			map_put(&reached, next, steps);
			VECTOR_ADD(steps, (struct step){next, at});
			if (next == steps->items[0].entry)
				return true;
		}
	}
	return false;
}

/* Whether the ring that a search found is there when its links are read afresh. */
static bool reread(struct vm *vm, const struct link *link, const struct step_vector *steps)
{
	struct heap_guard guard = heap_guard_begin(vm);
	for (size_t at = steps->count - 1; at != 0; at = steps->items[at].from)
		if (!leads_to(vm, link, steps->items[steps->items[at].from].entry, steps->items[at].entry))
			return false;
	return heap_guard_holds(vm, &guard);
}

static bool lies_on_ring(struct wait_context *context, const struct link *link, uint64_t entry)
{
	bool *found;
	if (RECALL(context, "rings", hash_number(entry, (uintptr_t)link), found))
		return *found;
	_cleanup_(vector_done) struct step_vector steps = {0};
	VECTOR_ADD(&steps, (struct step){entry, 0});
	*found = search(context, link, &steps);
	for (int i = 0; *found && i < REREADS; i++)
		*found = reread(context->snapshot->vm, link, &steps);
	return *found;
}

static const char *first_of_application(const struct frame_vector *calls, size_t first)
{
	for (size_t i = first; i < calls->count; i++)
		if (calls->items[i]->origin == ORIGIN_APPLICATION &&
		    !frame_is(calls->items[i], IDIOM_GENERATED))
			return calls->items[i]->function;
	return NULL;
}

static bool has_walker(const struct java_code *code, struct ring *ring)
{
	for (size_t i = 0; code && i < code->frames.count; i++) {
		if (starts_with_any(code->frames.items[i]->function, ring->link->walkers)) {
			ring->caller = first_of_application(&code->frames, i);
			return true;
		}
	}
	return false;
}

/* To have an entry in hand is not enough, since it may be left from earlier work. The frame must run one of
 * the map's methods, which may have been inlined nearby. */
static bool walks_link(struct vm *vm, const struct stack_frame *frame, struct ring *ring)
{
	if (has_walker(frame->java, ring))
		return true;
	const struct java_code *running = frame->java->is_method ? code_at(vm, frame->pc, true) : NULL;
	uint64_t stops[STOPS_MAX];
	size_t count =
		running ? code_stops_ahead(vm->stable, &running->routine, frame->pc, stops, STOPS_MAX) : 0;
	for (size_t i = 0; i < count; i++)
		if (has_walker(code_at(vm, stops[i], false), ring))
			return true;
	return false;
}

static bool find_ring_at(struct wait_context *context, const struct stack_frame *frame, uint64_t object,
                         struct ring *ret)
{
	uint64_t entry;
	*ret = (struct ring){link_of_iterator(context, object, &entry)};
	if (ret->link) {
		walks_link(context->snapshot->vm, frame, ret);
		return lies_on_ring(context, ret->link, entry);
	}

	_cleanup_(vector_done) struct link_vector links = {0};
	links_of(context, object, &links);
	FOREACH (link, links) {
		*ret = (struct ring){*link};
		if (walks_link(context->snapshot->vm, frame, ret) && lies_on_ring(context, *link, object))
			return true;
	}
	return false;
}

static bool find_ring_in(struct wait_context *context, const struct snapshot_thread *thread,
                         const struct stack_frame *frame, struct ring *ret)
{
	_cleanup_(vector_done) struct address_vector objects = {0};
	objects_in_hand(context->snapshot->vm, thread, frame, &objects);
	FOREACH (object, objects)
		if (find_ring_at(context, frame, *object, ret))
			return true;
	return false;
}

/* The mark has no address, which a collector could change, and leaves out the frames that come and go. */
static struct sign sign_of(struct arena *arena, const struct snapshot_thread *thread,
                           const struct stack_frame *frame, const struct ring *ring)
{
	const char *caller = ring->caller;
	for (; !caller && frame < thread->stack.items + thread->stack.count; frame++)
		caller = first_of_application(stack_frame_calls(frame), 0);

	const char *place = ring->link->place;
	return (struct sign){SIGN_ENDLESS_LOOP, hash_string(hash_string(HASH_START, place), caller),
	                     arena_printf(arena, "a ring of entries in %s", place)};
}

bool ring_sign(struct wait_context *context, const struct snapshot_thread *thread, struct sign *ret)
{
	/* From the outside in, since the frames that the loop calls are different in each sample. */
	for (size_t i = MIN(thread->stack.count, FRAMES_SEARCHED); i-- > 0;) {
		const struct stack_frame *frame = &thread->stack.items[i];
		struct ring ring;
		if (frame->java && find_ring_in(context, thread, frame, &ring)) {
			*ret = sign_of(&context->snapshot->report->arena, thread, frame, &ring);
			return true;
		}
	}
	return false;
}
