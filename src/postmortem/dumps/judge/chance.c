#include "postmortem/dumps/judge/chance.h"

#include "analysis/waiters.h"
#include "model/idioms.h"

/* A stall stands if turns would give such dumps less than once in this many times. */
#define ODDS_MIN 100

static const struct observed *observed_of(const struct waiters *waiters, pid_t tid)
{
	return waiters->threads[waiters_index_of(waiters, tid)];
}

/* If n threads take turns, the same one has the lock in the next dump once in n times. */
static bool may_be_chance(const struct waiters *waiters, const struct finding *finding)
{
	const struct observed *owner = observed_of(waiters, finding->threads.items[0]);
	if (!owner->activity.last.lacks_counters || thread_find_frame(owner->thread, IDIOM_AWAITS_TASK))
		return false;
	/* With no owner in sight, nothing shows that it is the same one. */
	if (wait_has(owner->thread->wait, TRAIT_LOCK) && !owner->thread->wait->owner)
		return true;

	uint64_t takers = 1, odds = 1;
	unsigned dumps = waiters->analysis->report->capture.dumps;
	FOREACH (tid, finding->blocked) {
		const struct observed *waiter = observed_of(waiters, *tid);
		if (waiter->thread->still_dumps < owner->activity.samples)
			continue;
		takers++;
		dumps = MIN(dumps, waiter->thread->still_dumps);
	}
	for (unsigned i = 1; i < dumps && odds < ODDS_MIN; i++)
		odds *= MAX(takers, 2);
	return odds < ODDS_MIN;
}

void chance_drop_stalls(const struct analysis *analysis)
{
	struct report *report = analysis->report;
	_cleanup_(waiters_done) struct waiters waiters;
	waiters_init(&waiters, analysis);
	size_t kept = 0;
	FOREACH (finding, report->findings)
		if (finding->kind != FINDING_STALL || !may_be_chance(&waiters, finding))
			report->findings.items[kept++] = *finding;
	if (TAKE(report->findings.count, kept) != kept)
		report_warn_partial(
			report,
			"threads wait in the same places in the last dumps, which is a stall unless it "
			"is chance: these dumps give no CPU times. Take eight with \"jstack -l PID\", or run \"jhang PID\"");
}
