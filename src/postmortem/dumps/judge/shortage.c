#include "postmortem/dumps/judge/shortage.h"

#include "analysis/fingerprint.h"
#include "analysis/groups.h"
#include "analysis/words.h"
#include "base/hash.h"
#include "model/idioms.h"
#include "pools/lenders/resources.h"
#include "postmortem/dumps/judge/motion.h"

/* "HikariCP", or NULL. One that only wants the pool's lock is not short of anything yet. */
static const char *lender_of(const struct thread *thread)
{
	return thread->wait && !wait_has(thread->wait, TRAIT_LOCK) ? lender_type_awaited(thread) : NULL;
}

static const struct frame *producing_frame(const struct thread *thread)
{
	if (!thread->wait || thread->wait->kind != WAIT_PARK)
		return NULL;
	return thread_find_frame(thread, IDIOM_ADDS_ITEM) ?: thread_find_frame(thread, IDIOM_HANDS_OFF);
}

enum cause_kind shortage_of(const struct thread *thread)
{
	if (lender_of(thread))
		return CAUSE_RESOURCE_EXHAUSTED;
	return producing_frame(thread) ? CAUSE_QUEUE_FULL : CAUSE_NONE;
}

/* Some pools park each waiter on an object of its own, so those of one library are taken together. */
static uint64_t shortage_key(const struct thread *thread)
{
	if (lender_of(thread))
		return hash_string(HASH_START, lender_of(thread));
	return thread->wait->address ?: fingerprint_wait(thread);
}

static const char *describe(const struct analysis *analysis, const struct observed_vector *waiters)
{
	struct arena *arena = &analysis->report->arena;
	const struct thread *first = waiters->items[0]->thread;
	const char *awaited = lender_of(first)
	                              ? arena_printf(arena, "%s to lend", lender_of(first))
	                              : arena_printf(arena, "room in a queue (%s)",
	                                             word_clipped(arena, producing_frame(first)->function));
	return arena_printf(arena, "%s %s for %s%s", word_threads(arena, waiters, 2),
	                    word_waits(waiters->count), awaited, motion_word_stillness(analysis, waiters));
}

void shortage_add_notes(const struct analysis *analysis, const struct tid_set *told)
{
	struct report *report = analysis->report;
	_cleanup_(thread_groups_done) struct thread_groups groups = {0};
	FOREACH (each, analysis->threads)
		if (shortage_of((*each)->thread))
			thread_groups_add(&groups, shortage_key((*each)->thread), *each);
	FOREACH (group, groups.all) {
		const struct thread *first = (*group)->items[0]->thread;
		if (!tid_set_has(told, first->tid))
			VECTOR_ADD(&report->notes,
			           (struct note){shortage_of(first), describe(analysis, *group),
			                         observed_tids(&report->arena, *group)});
	}
}
