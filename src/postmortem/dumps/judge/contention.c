#include "postmortem/dumps/judge/contention.h"

#include "analysis/conclusion.h"
#include "analysis/fingerprint.h"
#include "analysis/groups.h"
#include "analysis/words.h"
#include "base/hash.h"
#include "model/idioms.h"
#include "postmortem/dumps/judge/motion.h"

static bool queues(const struct waiters *waiters, size_t index)
{
	return wait_has(waiters->threads[index]->thread->wait, TRAIT_LOCK) &&
	       waiter_is_suspect(waiters, index);
}

/* Threads with no owner in sight are one queue if they wait for one thing, or in one place. */
static uint64_t queue_key(const struct waiters *waiters, size_t end)
{
	const struct thread *thread = waiters->threads[end]->thread;
	if (!queues(waiters, end) || waiters->links[end].on_cycle)
		return hash_number(HASH_START, end);
	return awaited_key(thread->wait) ?: fingerprint_wait(thread);
}

/* The ends of the chains go first. */
static void gather(const struct waiters *waiters, const struct tid_set *told, struct thread_groups *groups)
{
	_cleanup_(tid_set_done) struct tid_set ends = {0};
	_cleanup_(vector_done) struct index_vector behind = {0};
	for (size_t i = 0; i < waiters->count; i++) {
		size_t end = waiters->links[i].end;
		if (!queues(waiters, i) || tid_set_has(told, waiters->threads[i]->thread->tid))
			continue;
		if (tid_set_add(&ends, waiters->threads[end]->thread->tid))
			thread_groups_add(groups, queue_key(waiters, end), waiters->threads[end]);
		if (i != end)
			VECTOR_ADD(&behind, i);
	}
	FOREACH (index, behind)
		thread_groups_add(groups, queue_key(waiters, waiters->links[*index].end),
		                  waiters->threads[*index]);
}

static const char *describe_cycle(struct arena *arena, const struct waiters *waiters, size_t start)
{
	_cleanup_(vector_done) struct observed_vector members = {0};
	const char *doubt =
		"the dump read them one after another, and a second dump would show whether it lasts";
	size_t at = start;
	do {
		const struct wait *wait = waiters->threads[at]->thread->wait;
		if (wait->timed)
			doubt = "a timeout ends the wait";
		else if (dump_thread_hides_timeout(dump_thread_of(waiters->threads[at])))
			doubt = "without their stacks, nothing shows whether a timeout ends it; if not, it is a deadlock";
		else if (wait->anyone_may_release)
			doubt = "another thread may release the lock";
		VECTOR_ADD(&members, waiters->threads[at]);
	} while ((at = waiters->links[at].next) != start);
	return arena_printf(arena, "%s %s, but %s", word_threads(arena, &members, 3),
	                    members.count == 1 ? "waits for itself" : "wait in a cycle", doubt);
}

static const char *why_no_owner(struct arena *arena, const struct wait *wait)
{
	if (wait->owner_name)
		return arena_printf(arena, "whose owner \"%s\" is not in the dump",
		                    word_clipped(arena, wait->owner_name));
	return "whose owner the dump does not show";
}

static const char *describe_ownerless(struct arena *arena, const struct observed_vector *threads)
{
	struct observed_vector front = {threads->items}, behind = *threads;
	while (front.count < threads->count && !threads->items[front.count]->thread->wait->owner)
		front.count++;
	behind.items += front.count;
	behind.count -= front.count;

	const struct thread *first = threads->items[0]->thread;
	const char *text = arena_printf(arena, "%s %s%s for %s, %s", word_threads(arena, &front, 2),
	                                word_waits(front.count), word_place(arena, first, 0),
	                                word_awaited(arena, first->wait), why_no_owner(arena, first->wait));
	return word_with_blocked(arena, text, &behind);
}

static const char *describe_owner(struct arena *arena, const struct thread *owner, const struct wait *wanted)
{
	if (wait_has(wanted, TRAIT_CAN_LEAK) && thread_find_frame(owner, IDIOM_AWAITS_TASK))
		return "is idle in its pool, so an earlier task did not unlock it";
	const char *place = word_place(arena, owner, 0);
	if (owner->wait)
		return arena_printf(arena, "waits%s (%s)", place, word_wait(arena, owner->wait));
	return *place ? arena_printf(arena, "is%s", place) : "does not wait";
}

static const char *describe_queue(struct arena *arena, const struct observed_vector *threads)
{
	const struct thread *owner = threads->items[0]->thread;
	const struct observed_vector behind = {threads->items + 1, threads->count - 1};
	const struct wait *wanted = behind.items[0]->thread->wait;
	FOREACH (waiter, behind)
		if ((*waiter)->thread->wait->owner == owner->tid)
			wanted = (*waiter)->thread->wait;
	const char *text = arena_printf(arena, "%s holds %s and %s", word_name(arena, owner),
	                                word_awaited(arena, wanted), describe_owner(arena, owner, wanted));
	return word_with_blocked(arena, text, &behind);
}

/* What the earlier dumps say of the queue. */
static const char *describe_past(const struct analysis *analysis, const struct observed_vector *threads)
{
	bool changed_hands = false, same_all_along = true, is_new = true, has_past = false;
	FOREACH (each, *threads) {
		const struct dump_thread *thread = dump_thread_of(*each);
		bool has_lock_wait = wait_has(thread->model.wait, TRAIT_LOCK);
		same_all_along &=
			!has_lock_wait || (*each)->thread->still_dumps == analysis->report->capture.dumps;
		has_past |= has_lock_wait && thread->earlier && !thread->joined_frames;
		for (const struct dump_thread *at = thread->earlier; at && has_lock_wait; at = at->earlier) {
			bool queued = wait_has(at->model.wait, TRAIT_LOCK) &&
			              at->wait.object == thread->wait.object;
			is_new &= !queued;
			changed_hands |= queued && at->wait.owner && at->wait.owner != thread->wait.owner;
		}
	}
	if (!has_past)
		return "";
	if (changed_hands)
		return "; the lock changed hands between the dumps";
	if (is_new)
		return "; none of them waited for it in an earlier dump";
	return same_all_along ? "; it is the same in every dump" : "; some of them moved between the dumps";
}

static const char *summarise(const struct waiters *waiters, const struct observed_vector *threads)
{
	struct arena *arena = &waiters->analysis->report->arena;
	size_t end = waiters_index_of(waiters, threads->items[0]->thread->tid);
	const char *text;
	if (waiters->links[end].on_cycle)
		text = describe_cycle(arena, waiters, end);
	else
		text = queues(waiters, end) ? describe_ownerless(arena, threads)
		                            : describe_queue(arena, threads);
	return arena_printf(arena, "%s%s", text, describe_past(waiters->analysis, threads));
}

static int longest_first(const void *left, const void *right)
{
	const struct observed_vector *a = *(struct observed_vector *const *)left,
				     *b = *(struct observed_vector *const *)right;
	return COMPARE(b->count, a->count) ?: COMPARE(a->items[0]->thread->tid, b->items[0]->thread->tid);
}

void contention_add_notes(const struct analysis *analysis, const struct tid_set *told)
{
	struct report *report = analysis->report;
	_cleanup_(waiters_done) struct waiters waiters;
	_cleanup_(thread_groups_done) struct thread_groups groups = {0};
	waiters_init(&waiters, analysis);
	gather(&waiters, told, &groups);
	VECTOR_SORT(&groups.all, longest_first);
	FOREACH (group, groups.all)
		VECTOR_ADD(&report->notes, (struct note){CAUSE_CONTENDED, summarise(&waiters, *group),
		                                         observed_tids(&report->arena, *group)});
}
