#include "analysis/findings.h"

#include "analysis/conclusion.h"
#include "analysis/crash.h"
#include "analysis/fingerprint.h"
#include "analysis/ignore-rule.h"
#include "analysis/notes.h"
#include "analysis/polling.h"
#include "analysis/pool-figures.h"
#include "analysis/pool-wording.h"
#include "base/hash.h"
#include "base/log.h"
#include "model/names.h"

/* It waits for the main thread in every JVM, and is no victim of that thread's hang. */
static bool is_launcher(const struct thread *thread)
{
	return thread->role == ROLE_VM && thread->wait && thread->wait->kind == WAIT_JOIN;
}

/* Whether a thread of the cause would be in a stall that is not "working" even if that cause were unknown. */
static bool stalls_anyway(const struct cause *cause, const struct observed *thread, bool is_stalled)
{
	const struct wait *wait = thread->thread->wait;
	/* A wait behind a collector that works, or a driver that spins, is one that may end. */
	if (cause->kind == CAUSE_GC_THRASH ||
	    (cause->kind == CAUSE_GPU_WAIT && activity_ran(&cause->threads.items[0]->activity)))
		return false;
	if (wait && wait->plain.is_refined)
		return wait->plain.would_stall && (is_stalled || wait_has(wait, TRAIT_AWAITS_DEVICE));
	return is_stalled;
}

static void find_blocked(struct conclusion *conclusion)
{
	const struct waiters *waiters = &conclusion->waiters;
	conclusion_follow_chains(conclusion, NULL);
	for (size_t i = 0; i < waiters->count; i++) {
		struct observed *thread = waiters->threads[i];
		struct cause *cause = conclusion_explanation(conclusion, i);
		bool is_blamed = conclusion->cause_of[i];
		if (!cause || (!is_blamed && is_launcher(thread->thread)))
			continue;
		thread_test *has_lasted = cause->detector->has_lasted;
		bool is_stalled = waiter_is_stalled(waiters, i);
		cause->has_plain_stall |= stalls_anyway(cause, thread, is_stalled);
		if (has_lasted)
			cause->is_old |= (is_stalled && !cause->detector->has_own_age) ||
			                 (is_blamed && has_lasted(waiters, i));
		else
			cause->is_old |= waiter_is_old(waiters, i);
		if (!is_blamed)
			VECTOR_ADD(&cause->blocked, thread);
	}
}

static void add_finding(struct report *report, const struct conclusion *conclusion, const struct cause *cause)
{
	struct arena *arena = &report->arena;
	struct finding *finding =
		VECTOR_ADD(&report->findings, (struct finding){.kind = cause->detector->kind});
	finding->threads = observed_tids(arena, &cause->threads);
	finding->blocked = observed_tids(arena, &cause->blocked);
	finding->duration_us = cause->duration_us;
	finding->progress = cause->progress;
	if (finding->kind == FINDING_CRASH) {
		finding->crash = cause->threads.items[0]->crash;
		crash_describe(report, finding);
		return;
	}
	finding->cause = cause->kind;
	finding->advice = cause_traits(cause->kind)->advice;
	finding->summary = cause->summary ?: cause->detector->summarise(arena, cause);
	finding->summary = summary_with_pools_behind(arena, conclusion, cause, finding->summary);
	finding->has_plain_stall = cause->has_plain_stall;
	finding->fingerprint = fingerprint_text(
		arena, hash_string(cause->fingerprint, name_of(&finding_kind_names, finding->kind)));
	/* A rule for the VM's thread would silence every stall of the VM. */
	if (finding->kind == FINDING_STALL && cause->kind != CAUSE_GC_THRASH)
		finding->ignore_rule = cause_ignore_rule(arena, cause);
}

static int gravest_first(const void *left, const void *right)
{
	const struct cause *a = *(struct cause *const *)left, *b = *(struct cause *const *)right;
	if (a->detector->kind != b->detector->kind)
		return COMPARE(b->detector->kind, a->detector->kind);
	if (progress_may_resume(a->progress) != progress_may_resume(b->progress))
		return progress_may_resume(a->progress) ? 1 : -1;
	if (a->blocked.count != b->blocked.count)
		return COMPARE(b->blocked.count, a->blocked.count);
	return COMPARE(a->threads.items[0]->thread->tid, b->threads.items[0]->thread->tid);
}

static bool has_virtual_threads(const struct analysis *analysis)
{
	return analysis->threads.count && analysis->threads.items[0]->thread->tid < 0;
}

void analysis_conclude(const struct analysis *analysis)
{
	_cleanup_(conclusion_done) struct conclusion conclusion;
	conclusion_init(&conclusion, analysis);
	for (const struct detector *const *detector = analysis->detectors; *detector; detector++) {
		conclusion.detector = *detector;
		(*detector)->find(&conclusion);
	}
	find_blocked(&conclusion);
	FOREACH (thread, analysis->threads)
		polling_note(analysis, *thread);

	_cleanup_(vector_done) VECTOR(struct cause *) causes = {0};
	FOREACH (cause, conclusion.causes)
		if ((*cause)->threads.count)
			VECTOR_ADD(&causes, *cause);
	VECTOR_SORT(&causes, gravest_first);
	FOREACH (cause, causes) {
		if ((*cause)->is_old)
			add_finding(analysis->report, &conclusion, *cause);
		else
			log_debug("thread %d: no finding, since no wait is as old as the threshold",
			          (*cause)->threads.items[0]->thread->tid);
	}
	notes_add(&conclusion.waiters);
	pool_figures_add(analysis->report, &analysis->pools);
	if (conclusion.waiters.starved)
		report_warn(
			analysis->report,
			"the process is short of CPU: %zu of its threads were ready to run and got next to "
			"none. Check the machine's load and the cgroup's CPU limit%s",
			conclusion.waiters.starved,
			has_virtual_threads(analysis) ? ", and for virtual threads the number of carriers"
						      : "");
}
