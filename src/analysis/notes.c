#include "analysis/notes.h"

#include "analysis/busy.h"
#include "analysis/fingerprint.h"
#include "analysis/groups.h"
#include "analysis/words.h"
#include "base/hash.h"
#include "model/idioms.h"
#include "model/idle.h"

static bool waits_long(const struct analysis *analysis, const struct observed *thread)
{
	const struct activity *activity = &thread->activity;
	return activity->first.time_us < analysis->window_start_us && activity->samples > 1 &&
	       thread->thread->role == ROLE_JAVA && !thread->held && !activity_ran(activity) &&
	       thread_awaits_answer(thread->thread);
}

/* The JVM's own Java threads are all daemons. */
static bool keeps_jvm_alive(const struct thread *thread)
{
	return thread->role == ROLE_JAVA && thread->java_id && thread->tid > 0 && !thread->daemon &&
	       !thread_awaits_end_of_jvm(thread);
}

static bool exit_is_held(const struct waiters *waiters)
{
	bool main_has_returned = false;
	for (size_t i = 0; i < waiters->count; i++) {
		const struct observed *observed = waiters->threads[i];
		const struct thread *thread = observed->thread;
		main_has_returned |= thread_awaits_end_of_jvm(thread);
		if (keeps_jvm_alive(thread) &&
		    (!thread_awaits_task(thread) || !activity_only_waits(&observed->activity)))
			return false;
	}
	return main_has_returned;
}

/* `groups` has an entry for each cause. */
static void gather(const struct waiters *waiters, struct thread_groups *groups)
{
	const struct analysis *analysis = waiters->analysis;
	_cleanup_(tid_set_done) struct tid_set told = report_threads_in_findings(analysis->report);
	bool exit_held = exit_is_held(waiters);
	FOREACH (each, analysis->threads) {
		const struct thread *thread = (*each)->thread;
		if (tid_set_has(&told, thread->tid) || rules_ignore(analysis->rules, thread))
			continue;
		if (thread_is_busy(analysis, *each))
			thread_groups_add(&groups[CAUSE_BUSY], fingerprint_stack(thread, busy_call(*each)),
			                  *each);
		else if (exit_held && keeps_jvm_alive(thread))
			thread_groups_add(&groups[CAUSE_EXIT_HELD], 0, *each);
		else if (waits_long(analysis, *each))
			thread_groups_add(&groups[CAUSE_LONG_WAIT],
			                  hash_string(fingerprint_wait(thread), thread->wait->object), *each);
	}
}

static const char *summarise(struct arena *arena, enum cause_kind cause,
                             const struct observed_vector *threads)
{
	const struct observed *first = threads->items[0];
	const char *who = word_threads(arena, threads, 2);
	if (cause == CAUSE_BUSY)
		return summarise_busy(arena, threads);
	if (cause == CAUSE_EXIT_HELD)
		return arena_printf(arena, "main has returned, and only %s, idle, %s the JVM alive", who,
		                    threads->count == 1 ? "keeps" : "keep");
	bool may_have_woken = first->activity.last.lacks_counters;
	return arena_printf(arena, "%s %s %s%s (%s)", who,
	                    may_have_woken ? "waited in each dump over" : "waited for all of",
	                    word_span(arena, activity_span_us(&first->activity)),
	                    word_place(arena, first->thread, 0), word_wait(arena, first->thread->wait));
}

/* Long waits are the commonest in healthy programs, so they come last. */
static int most_telling_first(const void *left, const void *right)
{
	const struct note *a = left, *b = right;
	return COMPARE(a->cause == CAUSE_LONG_WAIT, b->cause == CAUSE_LONG_WAIT)
	               ?: COMPARE(b->threads.count, a->threads.count) ?: strcmp(a->summary, b->summary);
}

void notes_add(const struct waiters *waiters)
{
	struct report *report = waiters->analysis->report;
	struct thread_groups groups[CAUSE_KINDS] = {0};
	gather(waiters, groups);
	for (enum cause_kind cause = 0; cause < CAUSE_KINDS; cause++) {
		FOREACH (group, groups[cause].all)
			VECTOR_ADD(&report->notes,
			           (struct note){cause, summarise(&report->arena, cause, *group),
			                         observed_tids(&report->arena, *group)});
		thread_groups_done(&groups[cause]);
	}
	VECTOR_SORT(&report->notes, most_telling_first);
}
