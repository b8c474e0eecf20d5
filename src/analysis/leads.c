#include "analysis/leads.h"

#include <inttypes.h>

#include "analysis/fingerprint.h"
#include "analysis/words.h"
#include "base/text.h"
#include "model/origin.h"

#define GROUPS_MAX 5
#define TIDS_PER_LEAD_MAX 16

VECTOR_TYPE(lead_vector, struct lead);

const struct thread *finding_awaits_signal(const struct report *report, const struct finding *finding)
{
	if (finding->kind != FINDING_STALL || !finding->threads.count)
		return NULL;
	const struct thread *thread = report_thread(report, finding->threads.items[0]);
	return thread && wait_has(thread->wait, TRAIT_NATIVE_SIGNAL) &&
	                       thread->wait->owner_state == OWNER_UNKNOWN
	               ? thread
	               : NULL;
}

static const char *word_doing(struct report *report, const struct thread *thread, size_t count)
{
	struct arena *arena = &report->arena;
	const struct wait *wait = thread->wait;
	if (!wait)
		return arena_printf(arena, "%s%s", count == 1 ? "runs" : "run", word_place(arena, thread, 0));
	const struct thread *owner = wait->owner ? report_thread(report, wait->owner) : NULL;
	return arena_printf(arena, "%s%s (%s%s%s)", word_waits(count), word_place(arena, thread, 0),
	                    word_wait(arena, wait), owner ? ", behind " : "",
	                    owner ? word_name(arena, owner) : "");
}

static struct lead mutex_lead(struct report *report, const struct companion_mutex *companion)
{
	struct arena *arena = &report->arena;
	const struct wait *mutex = &companion->mutex;
	const char *name = mutex->object ? word_clipped(arena, mutex->object)
	                                 : arena_printf(arena, "at 0x%" PRIx64, mutex->address);
	const struct thread *holder = mutex->owner ? report_thread(report, mutex->owner) : NULL;
	if (!holder)
		return (struct lead){
			arena_printf(arena, "its mutex %s is %s", name,
		                     companion->is_held ? "held, by no thread that is known" : "free")};
	return (struct lead){arena_printf(arena, "its mutex %s is held by %s, which %s", name,
	                                  word_name(arena, holder), word_doing(report, holder, 1)),
	                     {arena_copy(arena, &holder->tid, 1, sizeof(pid_t)), 1}};
}

/* The library that asked for the wait, and not one that only carries it out. */
static const char *library_of(const struct thread *thread)
{
	FOREACH (each, thread->frames) {
		const struct frame *frame = *each;
		if (frame->kind == FRAME_JAVA)
			break;
		if (frame->origin == ORIGIN_APPLICATION && frame->module &&
		    !module_only_synchronises(frame->module))
			return frame->module;
	}
	return NULL;
}

static bool is_inside(const struct thread *thread, const char *library)
{
	FOREACH (frame, thread->frames)
		if (streq((*frame)->module, library))
			return true;
	return false;
}

/* Threads that do the same thing. */
struct group {
	const struct thread *first;
	size_t count;
	pid_t tids[TIDS_PER_LEAD_MAX];
};
VECTOR_TYPE(group_vector, struct group *);

/* One thread that does something of its own is likelier to be the signaller than a crowd of workers. */
static int smallest_first(const void *left, const void *right)
{
	const struct group *a = *(struct group *const *)left, *b = *(struct group *const *)right;
	return COMPARE(a->count, b->count) ?: COMPARE(a->first->tid, b->first->tid);
}

static struct lead group_lead(struct report *report, const struct group *group, const char *library)
{
	struct arena *arena = &report->arena;
	size_t listed = MIN(group->count, TIDS_PER_LEAD_MAX);
	const char *others =
		group->count > 1 ? arena_printf(arena, " and %zu more are", group->count - 1) : " is";
	return (struct lead){arena_printf(arena, "%s%s inside %s too, and %s", word_name(arena, group->first),
	                                  others, library, word_doing(report, group->first, group->count)),
	                     {arena_copy(arena, group->tids, listed, sizeof(pid_t)), listed}};
}

/* The thread `told` has a lead already. */
static void add_neighbours(struct report *report, const struct finding *finding, const char *library,
                           pid_t told, struct lead_vector *leads)
{
	_cleanup_(tid_set_done) struct tid_set stalled = {0};
	_cleanup_(map_done) struct map by_place = {0};
	_cleanup_(vector_done) struct group_vector groups = {0};
	size_t unseen = 0, inside = 0;
	FOREACH (tid, finding->threads)
		tid_set_add(&stalled, *tid);
	FOREACH (thread, report->threads) {
		unseen += thread->tid > 0 && thread->role != ROLE_VM && thread->stack_note;
		if (tid_set_has(&stalled, thread->tid) || !is_inside(thread, library))
			continue;
		inside++;
		if (thread->tid == told)
			continue;
		struct group *group;
		if (!MAP_RECALL(&by_place, fingerprint_wait(thread), group)) {
			group->first = thread;
			VECTOR_ADD(&groups, group);
		}
		if (group->count++ < TIDS_PER_LEAD_MAX)
			group->tids[group->count - 1] = thread->tid;
	}
	VECTOR_SORT(&groups, smallest_first);

	struct arena *arena = &report->arena;
	const char *name = word_clipped(arena, path_basename(library));
	size_t unlisted = 0;
	for (size_t i = 0; i < groups.count; i++) {
		if (i < GROUPS_MAX)
			VECTOR_ADD(leads, group_lead(report, groups.items[i], name));
		else
			unlisted += groups.items[i]->count;
	}
	if (unlisted)
		VECTOR_ADD(leads, (struct lead){arena_printf(arena, "%s has %s", name,
		                                             text_count(arena, unlisted, "more thread"))});
	if (!inside)
		VECTOR_ADD(
			leads,
			(struct lead){arena_printf(
				arena,
				"no other thread is inside %s%s: the signal was missed, its sender has ended, or "
				"the call that sends it has not been made",
				name, unseen ? ", as far as their stacks were read" : "")});
}

void leads_add(struct report *report, struct finding *finding, const struct companion_mutex *mutex)
{
	_cleanup_(vector_done) struct lead_vector leads = {0};
	const char *library = library_of(finding_awaits_signal(report, finding));
	if (mutex)
		VECTOR_ADD(&leads, mutex_lead(report, mutex));
	if (library)
		add_neighbours(report, finding, library, mutex ? mutex->mutex.owner : 0, &leads);
	ARENA_KEEP(&report->arena, finding->leads, leads);
}
