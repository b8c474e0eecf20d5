#include "report/outline.h"

#include "base/hash.h"
#include "base/text.h"
#include "model/idioms.h"
#include "model/idle.h"

struct place {
	const struct thread *thread;
	const struct finding *finding;
	bool at_fault;
	bool is_noted;
	size_t rank;
};

static void place_in_finding(struct outline *outline, const struct finding *finding, bool at_fault)
{
	const struct tid_list *tids = at_fault ? &finding->threads : &finding->blocked;
	FOREACH (tid, *tids) {
		struct place *place = map_get(&outline->places, *tid);
		if (place && !place->finding)
			*place = (struct place){place->thread, finding, at_fault, .rank = tid - tids->items};
	}
}

static void mark_noted(struct outline *outline, const struct tid_list *tids)
{
	FOREACH (tid, *tids) {
		struct place *place = map_get(&outline->places, *tid);
		if (place)
			place->is_noted = true;
	}
}

static uint64_t name_hash(const struct thread *thread)
{
	return hash_string(hash_string(HASH_START, thread->name), thread->virtual_thread);
}

struct outline outline_of(const struct report *report, const struct render_options *options)
{
	struct outline outline = {.report = report, .options = options};
	FOREACH (thread, report->threads) {
		struct place *place = ARENA_NEW(&outline.arena, struct place);
		*place = (struct place){.thread = thread, .rank = thread - report->threads.items};
		if (!map_get(&outline.places, thread->tid))
			map_put(&outline.places, thread->tid, place);

		/* Only a tid tells namesakes apart, and these are shown without one. */
		if (streq(thread->state, STATE_UNMOUNTED))
			continue;
		size_t *bearers;
		MAP_RECALL(&outline.names, name_hash(thread), bearers);
		++*bearers;
	}
	FOREACH (finding, report->findings)
		place_in_finding(&outline, finding, true);
	FOREACH (finding, report->findings)
		place_in_finding(&outline, finding, false);
	FOREACH (note, report->notes)
		mark_noted(&outline, &note->threads);
	FOREACH (finding, report->findings)
		FOREACH (lead, finding->leads)
			mark_noted(&outline, &lead->threads);
	return outline;
}

void outline_done(struct outline *outline)
{
	FOREACH (group, outline->groups)
		free((*group)->members.items);
	free(outline->groups.items);
	map_done(&outline->places);
	map_done(&outline->names);
	map_done(&outline->stack_texts);
	arena_done(&outline->arena);
}

const struct thread *outline_thread(const struct outline *outline, pid_t tid)
{
	const struct place *place = map_get(&outline->places, tid);
	return place ? place->thread : NULL;
}

struct thread_set outline_threads(struct outline *outline, const struct tid_list *tids)
{
	struct thread_set set = {arena_alloc(&outline->arena, tids->count, sizeof(*set.items))};
	FOREACH (tid, *tids)
		if (outline_thread(outline, *tid))
			set.items[set.count++] = outline_thread(outline, *tid);
	return set;
}

bool outline_name_is_shared(const struct outline *outline, const struct thread *thread)
{
	const size_t *bearers = map_get(&outline->names, name_hash(thread));
	return bearers && *bearers > 1;
}

/* A crash log may not give tids, so several threads can have the same; the first has the place. */
static struct place place_of(const struct outline *outline, const struct thread *thread)
{
	const struct place *place = map_get(&outline->places, thread->tid);
	if (place && place->thread == thread)
		return *place;
	return (struct place){.thread = thread, .rank = thread - outline->report->threads.items};
}

static bool is_active(const struct thread *thread)
{
	const struct wait *wait = thread->wait;
	if (!wait)
		return thread->frames.count || streq(thread->state, "running");
	if (wait_has(wait, TRAIT_ALWAYS_IDLE))
		return false;
	return wait->owner_state != OWNER_UNKNOWN || wait_has(wait, TRAIT_NEVER_IDLE);
}

enum standing outline_standing(const struct outline *outline, const struct thread *thread)
{
	struct place place = place_of(outline, thread);
	if (place.finding)
		return place.at_fault ? STANDING_AT_FAULT : STANDING_BLOCKED;
	if (place.is_noted || is_active(thread))
		return STANDING_ACTIVE;
	if (!thread->wait && thread->role == ROLE_VM && outline->report->capture.source == SOURCE_THREAD_DUMP)
		return STANDING_HOUSEKEEPING;
	/* A crash log only lists the other threads, so nothing says what they do. */
	if (!thread->wait)
		return STANDING_WAITING_RUNTIME;

	bool java = false, vm = false;
	FOREACH (frame, thread->frames) {
		if ((*frame)->origin == ORIGIN_APPLICATION && !frame_is(*frame, IDIOM_PROGRAM_ENTRY))
			return STANDING_WAITING;
		java |= (*frame)->kind == FRAME_JAVA;
		vm |= (*frame)->origin == ORIGIN_VM;
	}
	return thread->role == ROLE_VM || (vm && !java) ? STANDING_HOUSEKEEPING : STANDING_WAITING_RUNTIME;
}

void outline_select_frames(const struct outline *outline, const struct thread *thread,
                           struct frame_selection *ret)
{
	if (outline->options->all) {
		for (ret->count = 0; ret->count < thread->frames.count; ret->count++)
			ret->items[ret->count] = ret->count;
		return;
	}
	struct place place = place_of(outline, thread);
	select_telling_frames(thread, place.at_fault ? place.finding : NULL, ret);
}

uint64_t outline_selection_key(const struct outline *outline, const struct thread *thread)
{
	bool at_fault = place_of(outline, thread).at_fault;
	return hash_mix(frame_list_key(&thread->frames), at_fault ? (uintptr_t)thread : thread->wait != NULL);
}

void index_holds(const struct thread *thread, struct map *by_frame)
{
	for (size_t i = thread->holds.count; i > 0; i--) {
		const struct held_monitor *held = &thread->holds.items[i - 1];
		struct held_link *link = ARENA_NEW(&by_frame->arena, struct held_link);
		*link = (struct held_link){held, map_get(by_frame, held->frame)};
		map_put(by_frame, held->frame, link);
	}
}

uint64_t wait_hash(const struct wait *wait)
{
	if (!wait)
		return 0;
	uint64_t hash = hash_number(HASH_START, wait->kind);
	if (wait->owner_state == OWNER_UNKNOWN)
		return hash;
	const uint64_t numbers[] = {wait->address, wait->owner_state, wait->owner, wait->owner_pid};
	return hash_string(hash_bytes(hash, numbers, sizeof(numbers)), wait->object);
}

/* Hashing its strings once for each frame, not for each use of it, is what makes folding cheap. */
uint64_t frame_hash(struct map *known, const struct frame *frame)
{
	uint64_t *hash;
	if (!MAP_RECALL(known, (uintptr_t)frame, hash)) {
		*hash = hash_mix(hash_mix(HASH_START, frame->kind), frame->line);
		*hash = hash_mix(hash_mix(*hash, frame->offset), frame->address);
		*hash = hash_string(hash_string(*hash, frame->function), frame->module);
	}
	return *hash;
}

/* The frames that are shown of a thread. */
struct shown_stack {
	struct frame_selection selection;
	uint64_t hash;
};

struct shown_stacks {
	struct map by_frames, frame_hashes;
	unsigned *scratch; /* with room for the deepest */
};

static void shown_stacks_done(struct shown_stacks *stacks)
{
	map_done(&stacks->by_frames);
	map_done(&stacks->frame_hashes);
}

/* Threads that share their list of frames mostly show the same ones, which are then chosen once. */
static const struct shown_stack *shown_stack(struct outline *outline, struct shown_stacks *stacks,
                                             const struct thread *thread)
{
	struct shown_stack *shown;
	if (MAP_RECALL(&stacks->by_frames, outline_selection_key(outline, thread), shown))
		return shown;
	struct frame_selection selection = {stacks->scratch};
	outline_select_frames(outline, thread, &selection);
	ARENA_KEEP(&outline->arena, shown->selection, selection);
	shown->hash = HASH_START;
	FOREACH (index, selection)
		shown->hash = hash_number(shown->hash,
		                          frame_hash(&stacks->frame_hashes, thread->frames.items[*index]));
	return shown;
}

static uint64_t group_hash(const struct thread *thread, const struct thread_group *group, uint64_t stack_hash)
{
	uint64_t hash = hash_number(wait_hash(thread->wait), group->standing);
	hash = hash_string(hash_number(hash, (uintptr_t)group->finding), thread->stack_note);
	hash = hash_string(hash, thread->state);
	/* Which of a pool's workers has had a task between two dumps is no reason to tell them apart. */
	if (thread->still_dumps && !thread_is_idle(thread))
		hash = hash_number(hash, thread->still_dumps);
	FOREACH (held, thread->holds)
		hash = hash_number(hash, held->address);
	return hash_number(hash, stack_hash);
}

static int compare_groups(const void *left, const void *right)
{
	const struct thread_group *a = *(struct thread_group *const *)left,
				  *b = *(struct thread_group *const *)right;
	int order =
		COMPARE(a->standing, b->standing) ?: COMPARE((uintptr_t)a->finding, (uintptr_t)b->finding);
	order = order ?: COMPARE(b->is_noted, a->is_noted) ?: COMPARE(a->is_idle, b->is_idle);
	if (!order && a->standing != STANDING_AT_FAULT)
		order = COMPARE(b->members.count, a->members.count);
	return order ?: COMPARE(a->rank, b->rank);
}

static struct thread_group *add_group(struct outline *outline, const struct thread_group *model)
{
	struct thread_group *group = arena_copy(&outline->arena, model, 1, sizeof(*model));
	VECTOR_ADD(&outline->groups, group);
	return group;
}

void outline_group(struct outline *outline)
{
	_cleanup_(map_done) struct map known_groups = {0};
	size_t deepest = 0;
	FOREACH (thread, outline->report->threads)
		deepest = MAX(deepest, thread->frames.count);
	_cleanup_(shown_stacks_done) struct shown_stacks stacks = {
		.scratch = arena_alloc(&outline->arena, deepest, sizeof(*stacks.scratch))};

	FOREACH (thread, outline->report->threads) {
		if (!render_selects(thread, outline->options))
			continue;
		struct place place = place_of(outline, thread);
		const struct shown_stack *shown = shown_stack(outline, &stacks, thread);
		struct thread_group own = {
			.shown = shown->selection,
			.standing = outline_standing(outline, thread),
			.finding = place.finding,
			.is_noted = place.is_noted,
			.rank = place.rank,
		};

		uint64_t hash = group_hash(thread, &own, shown->hash);
		struct thread_group *group = outline->options->all ? NULL : map_get(&known_groups, hash);
		if (!group) {
			group = add_group(outline, &own);
			group->is_idle = !place.finding && thread_is_idle(thread);
			map_put(&known_groups, hash, group);
		}
		VECTOR_ADD(&group->members, thread);
	}
	VECTOR_SORT(&outline->groups, compare_groups);
}
