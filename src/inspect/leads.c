#include "inspect/leads.h"

#include "analysis/leads.h"
#include "base/timespan.h"
#include "locks/libcs.h"

/* Each search reads every thread's frames. */
#define FINDINGS_MAX 32

static const struct snapshot_thread *find_by_tid(const struct snapshot *snapshot, pid_t tid)
{
	FOREACH (thread, snapshot->threads)
		if ((*thread)->model.tid == tid)
			return *thread;
	return NULL;
}

void leads_find(struct snapshot *snapshot)
{
	struct report *report = snapshot->report;
	_cleanup_(wait_context_done) struct wait_context context;
	wait_context_init(&context, snapshot, monotonic_us());
	for (size_t i = 0; i < MIN(report->findings.count, FINDINGS_MAX); i++) {
		struct finding *finding = &report->findings.items[i];
		const struct thread *waiter = finding_awaits_signal(report, finding);
		const struct snapshot_thread *thread = waiter ? find_by_tid(snapshot, waiter->tid) : NULL;
		struct companion_mutex mutex;
		if (thread)
			leads_add(report, finding,
			          libc_condvar_mutex(&context, thread, &mutex) ? &mutex : NULL);
	}
}
